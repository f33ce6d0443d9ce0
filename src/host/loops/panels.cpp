#include "host/loops/panels.h"

#include <algorithm>

#include "host/estimate.h"
#include "host/loops/simd.h"

namespace texel::host {
namespace {

struct Panels {
  Matrices matrices;
  Buffer words;
};

/// Where the vector of four columns from `column` on goes, and how far apart its rows are there.
std::pair<int, int> placeOf(const Matrices& matrices, int column) {
  const int panel = column - column % 8;
  return {panel * matrices.depth + column % 8, matrices.columns - panel > 4 ? 8 : 4};
}

void packRows(const Matrices& matrices, const Word* in, Range rows, Word* panels) {
  const int columns = matrices.columns;
  if (columns < 4) {
    for (int column = 0; column < columns; ++column) {
      Word* out = panels + column * matrices.depth + rows.first;
      TEXEL_AS_WRITTEN
      for (int k = 0; k < rows.size(); ++k) out[k] = in[k * columns + column];
    }
    return;
  }
  for (int column = 0; column < columns; column += 4) {
    const auto [place, width] = placeOf(matrices, column);
    const Word* from = in + std::min(column, columns - 4);
    Word* out = panels + place + rows.first * width;
    for (int k = 0; k < rows.size(); ++k) store(out + k * width, load<Words>(from + k * columns));
  }
}

/// A matrix is read in bands, so one that is outside the heap is never in it twice.
Task packingOfRows(const Input& input, const Matrices& matrices, Word* panels) {
  const int columns = matrices.columns;
  const int bandRows = std::max(grainOf(columns * perWeight), 2);
  return {.units = matrices.batch * matrices.depth,
          .nanoseconds = columns * perWeight,
          .grain = bandRows,
          .scratchWords = input.isInOrder() ? 0 : std::min(bandRows, matrices.depth) * columns,
          .isSerial = !input.isOnHeap(),
          .run = [=](Range units, Word* spare) {
            forEachLine(units, matrices.depth, [&](int matrix, Range rows) {
              const int first = (matrix * matrices.depth + rows.first) * columns;
              packRows(matrices, input.piece(first, rows.size() * columns, spare), rows,
                       panels + matrix * matrices.packedSize());
            });
          }};
}

Task packingOfColumns(const Input& input, const Matrices& matrices, Word* panels) {
  const int depth = matrices.depth;
  const int vectors = ceilDivide(matrices.columns, 4);
  return {.units = matrices.batch * vectors,
          .nanoseconds = 4 * depth * perWeight,
          .scratchWords = input.isInOrder() ? 0 : 4 * depth,
          .isSerial = !input.isOnHeap(),
          .run = [=](Range units, Word* spare) {
            for (int unit = units.first; unit < units.end; ++unit) {
              const int matrix = unit / vectors;
              const int column = unit % vectors * 4;
              const int first = matrix * matrices.columns + std::min(column, matrices.columns - 4);
              const Word* in = input.piece(first * depth, 4 * depth, spare);
              const auto [place, width] = placeOf(matrices, column);
              Word* out = panels + matrix * matrices.packedSize() + place;
              for (int k = 0; k < depth; ++k, out += width) {
                store(out, Words{in[k], in[depth + k], in[2 * depth + k], in[3 * depth + k]});
              }
            }
          }};
}

}  // namespace

const float* panelsOf(Input input, const Matrices& matrices, Work& work) {
  const bool isPacked = matrices.columns == 1 || (matrices.columns < 4 && matrices.isTransposed);
  if (isPacked && input.isOnHeap()) return reinterpret_cast<const float*>(input.gather(work));
  std::shared_ptr<void>* cache = input.cache();
  auto panels = cache ? std::static_pointer_cast<Panels>(*cache) : nullptr;
  if (!panels || panels->matrices != matrices) {
    panels = std::make_shared<Panels>(matrices, Buffer(matrices.batch * matrices.packedSize()));
    if (isPacked) {
      work.add(input.copyTo(panels->words.as()));
    } else {
      if (matrices.batch > 1) input.expectPieces(matrices.batch, work);
      const auto packingOf = matrices.isTransposed ? packingOfColumns : packingOfRows;
      work.add(packingOf(input, matrices, panels->words.as().data()));
    }
    // Other work may look at the cache while this is paused, so only whole panels go there.
    if (cache) work.add({.isSerial = true, .run = [=](Range, Word*) { *input.cache() = panels; }});
  }
  work.keep(panels);
  return panels->words.as<float>().data();
}

}  // namespace texel::host
