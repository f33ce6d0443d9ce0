#include "runtime/constants.h"

#include <algorithm>

#include "core/text.h"
#include "host/view_source.h"
#include "ir/layouts.h"

namespace texel::plan {
namespace {

/// Reads a view of a large array in pieces, so that the array is never on the heap as a whole.
void readThrough(View view, const Source& source, std::span<Word> out) {
  int first = view.offset;
  int last = view.offset;
  for (const Axis& axis : view.axes) {
    first += std::min(axis.low * axis.stride, (axis.high - 1) * axis.stride);
    last += std::max(axis.low * axis.stride, (axis.high - 1) * axis.stride);
  }
  constexpr int shortPiece = 4096;
  const auto outer =
      std::ranges::find_if(view.axes, [](const Axis& axis) { return axis.extent > 1; });
  if (view.isAllPadding()) {
    std::ranges::fill(out, view.fill);
  } else if ((last - first) / 2 > std::max(view.size(), shortPiece)) {
    const int axis = static_cast<int>(outer - view.axes.begin());
    const int half = outer->extent / 2;
    View rest = view;
    rest.slice(axis, half, outer->extent - half);
    view.slice(axis, 0, half);
    readThrough(view, source, out.first(view.size()));
    readThrough(rest, source, out.last(rest.size()));
  } else {
    const Buffer piece(last - first + 1);
    source.read(first, piece.as());
    view.offset -= first;
    host::ViewSource(view, piece.as()).read(0, out);
  }
}

/// G g G', for each of the filters that lie side by side in a [3, 3, count] array.
Buffer winogradFormOf(std::span<const float> filters) {
  const std::size_t count = filters.size() / 9;
  Buffer result(static_cast<int>(16 * count));
  const std::span<float> out = result.as<float>();
  const auto widen = [](double a, double b, double c) {
    return std::array{a, (a + b + c) / 2, (a - b + c) / 2, c};
  };
  for (std::size_t i = 0; i < count; ++i) {
    const auto line = [&](std::size_t y) {
      const auto at = [&](std::size_t x) { return filters[(3 * y + x) * count + i]; };
      return widen(at(0), at(1), at(2));
    };
    const std::array lines{line(0), line(1), line(2)};
    for (std::size_t x = 0; x < 4; ++x) {
      const std::array column = widen(lines[0][x], lines[1][x], lines[2][x]);
      for (std::size_t y = 0; y < 4; ++y) {
        out[(4 * y + x) * count + i] = static_cast<float>(column[y]);
      }
    }
  }
  return result;
}

Buffer follow(const Derivation& derivation, const Node& node, const Subgraph& subgraph) {
  Buffer elements(derivation.view ? derivation.view->size() : node.size);
  if (derivation.view) {
    readThrough(*derivation.view, *node.host(), elements.as());
  } else {
    node.host()->read(0, elements.as());
  }
  if (derivation.factors != none) {
    const std::span<const float> factors = bringOntoHeap(subgraph[derivation.factors]).as<float>();
    for (std::size_t column = 0; float& weight : elements.as<float>()) {
      weight *= factors[column];
      if (++column == factors.size()) column = 0;
    }
  }
  const bool isWinograd = derivation.form == shader::WeightForm::Winograd;
  return isWinograd ? winogradFormOf(elements.as<float>()) : std::move(elements);
}

std::string nameOf(const Derivation& derivation, const Subgraph& subgraph) {
  std::string name;
  if (derivation.view) {
    append(name, derivation.view->offset, " ", derivation.view->fill);
    for (const auto [extent, stride, low, high] : derivation.view->axes) {
      append(name, Shape{extent, stride, low, high});
    }
  }
  if (derivation.factors != none) append(name, " times ", subgraph[derivation.factors].serial);
  if (derivation.form == shader::WeightForm::Winograd) name += " winograd";
  return name;
}

/// Forgets the oldest uploads until those left have at most that many elements.
void trim(std::vector<Derivatives::Upload>& uploads, std::int64_t mostElements) {
  for (const Derivatives::Upload& upload : uploads) mostElements -= upload.storage->layout.size;
  for (; mostElements < 0; uploads.erase(uploads.begin())) {
    mostElements += uploads.front().storage->layout.size;
  }
}

}  // namespace

StorageRef upload(const Value& constant, const Subgraph& subgraph, Device& device) {
  Node& operation = subgraph[constant.operation];
  const View* excerpt = operation.as<View>();
  Node& node = excerpt ? *operation.inputs[0] : operation;
  const Derivation derivation = excerpt ? Derivation{*excerpt} : constant.derivation;
  const Layout& layout = constant.layout;
  const std::string name = nameOf(derivation, subgraph);
  Derivatives& known = node.derivatives();
  std::erase_if(known.uploads, [](const auto& upload) { return upload.storage->isLost(); });
  for (const auto& [other, storage] : known.uploads) {
    if (storage->layout == layout && other == name) return storage;
  }

  // Ever new batches of one data set must not pile up, but the few forms of one filter all stay.
  const std::int64_t some = std::max<std::int64_t>(16 * std::int64_t{layout.size}, 1 << 18);
  trim(known.uploads, excerpt ? std::min<std::int64_t>(some, node.size)
                              : 4 * std::max<std::int64_t>(node.size, 1024));
  StorageRef storage = device.allocate(layout, Fit::Close);
  storage->grid = known.compact.value_or(CompactForm{}).grid;
  if (derivation == Derivation{}) {
    device.upload(*storage, *node.host());
  } else {
    device.upload(*storage, follow(derivation, node, subgraph));
  }
  known.uploads.push_back({name, storage});
  return storage;
}

StorageRef exactUploadOf(Node& node) {
  const Derivatives& known = node.derivatives();
  const bool isHalves = known.compact && known.compact->format == Format::Float16;
  for (const auto& [derivation, storage] : known.uploads) {
    const Format format = storage->layout.format;
    const bool isExact =
        format == fullFormatOf(node.dtype) || (format == Format::Float16 && isHalves);
    if (derivation.empty() && isExact && !storage->isLost()) return storage;
  }
  return nullptr;
}

}  // namespace texel::plan
