#include <algorithm>

#include "memory/steps.h"
#include "memory/texture_shape.h"

namespace texel::plan {
namespace {

/// No stage reads rows in larger groups.
constexpr int rowGroup = 8;

bool isPlain(const Pass& pass) {
  return pass.outputs.size() == 1 && pass.body->output.mapping == Mapping::Folded;
}

/// For each pass, the bytes of its output if that can be cut, and else 0.
std::vector<std::int64_t> cuttableBytes(const Program& program) {
  const std::vector<Lifetime> lifetimes = lifetimesIn(program);
  std::vector<std::int64_t> bytes(program.passes.size());
  for (int next = 1; next < std::ssize(program.passes); ++next) {
    const Pass& writer = program.passes[next - 1];
    const Pass& reader = program.passes[next];
    const int value = writer.outputs[0];
    if (program.values[value].kind == Value::Kind::Temporary && isPlain(writer) &&
        isPlain(reader) && lifetimes[value].lastRead == next && rowsNeeded(reader, value)) {
      bytes[next - 1] = program.values[value].layout.bytes();
    }
  }
  return bytes;
}

/// A program's values and passes, with each value of more than `most` bytes in strips of about that
/// many.
class Cut {
 public:
  Cut(const Program& whole, std::span<const std::int64_t> cuttable, std::int64_t most)
      : program{.problem = whole.problem, .values = whole.values}, whole_(whole.passes) {
    for (int first = 0, last = 0; first < std::ssize(cuttable); first = ++last) {
      std::int64_t largest = 0;
      while (cuttable[last] > most) largest = std::max(largest, cuttable[last++]);
      const int turns = static_cast<int>((largest - 1) / most) + 1;
      const int rows = last == first ? whole_[last].rows.end : rowsInTurn(last, turns);
      if (rows >= whole_[last].rows.end) {
        program.passes.insert(program.passes.end(), &whole_[first], &whole_[last] + 1);
      } else {
        addTurns(first, last, rows);
      }
    }
    assignTextures(program);
  }

  Program program;
  float addedMicroseconds = 0;

 private:
  /// The last pass draws its output in pieces, which are whole lines of any texture it may get.
  [[nodiscard]] int rowsInTurn(int last, int turns) const {
    const Layout& layout = whole_[last].body->output;
    const int widest = widestFor(layout, program.options().limits.textureSize);
    const int unit = widest / layout.texelsPerRow() * layout.layers;
    return ceilDivide(ceilDivide(layout.rows(), unit), turns) * unit;
  }

  void addTurns(int first, int last, int rows) {
    const int end = whole_[last].rows.end;
    for (int row = 0; row < end; row += rows) {
      addPiece(first, last, {row, std::min(row + rows, end)});
    }
    for (int number = first; number <= last; ++number) {
      addedMicroseconds -= program.costOf(whole_[number]).microseconds;
    }
  }

  /// Adds a pass for some of its rows, after the strips that it needs of the passes from `first`
  /// on.
  void addPiece(int first, int number, Rows rows) {
    Pass piece = whole_[number];
    piece.rows = rows;
    if (number > first) {
      const int read = whole_[number - 1].outputs[0];
      Value& value = program.values[read];
      Rows strip = rowsNeeded(piece, read).value_or(Rows{});
      strip.first -= strip.first % std::max(value.layout.layers, rowGroup);
      value.stripRows = std::max(value.stripRows, strip.count());
      addPiece(first, number - 1, strip);
      piece.origin = strip.first;
    }
    addedMicroseconds += program.costOf(piece).microseconds;
    program.passes.push_back(std::move(piece));
  }

  const std::vector<Pass>& whole_;
};

}  // namespace

bool cutIntoStrips(Program& program) {
  const Options& options = program.options();
  // Strips have to save as many bytes as the device could write in the time that they add.
  const double bytesPerMicrosecond =
      1.0 * options.profile.byteRate / options.thresholds.memoryWeight;
  const std::vector<std::int64_t> cuttable = cuttableBytes(program);
  const std::int64_t largest = std::ranges::max(cuttable);
  if (static_cast<double>(largest) <= 2 * options.profile.drawTime * bytesPerMicrosecond) {
    return false;
  }

  std::optional<Program> best;
  auto leastPrice = static_cast<double>(bytesOfTextures(Cut(program, cuttable, largest).program));
  for (const int pieces : {2, 3, 4, 6, 8, 12, 16}) {
    Cut cut(program, cuttable, (largest - 1) / pieces + 1);
    const double priceOfTime = cut.addedMicroseconds * bytesPerMicrosecond;
    if (priceOfTime >= leastPrice) break;
    const double price = priceOfTime + static_cast<double>(bytesOfTextures(cut.program));
    if (price >= leastPrice) continue;
    leastPrice = price;
    best.emplace(std::move(cut.program));
  }
  if (!best) return false;
  program.values = std::move(best->values);
  program.passes = std::move(best->passes);
  return true;
}

}  // namespace texel::plan
