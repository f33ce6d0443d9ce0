#include "runtime/constants.h"

#include <algorithm>

#include "host/view_source.h"
#include "ir/layouts.h"

namespace texel::plan {
namespace {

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

Buffer derive(const Derivation& derivation, const Node& node) {
  Buffer elements = derivation.view ? host::copyThrough(*derivation.view, *node.host())
                                    : copyOf(*node.host(), node.size);
  const bool isWinograd = derivation.form == shader::WeightForm::Winograd;
  return isWinograd ? winogradFormOf(elements.as<float>()) : std::move(elements);
}

std::string nameOf(const Derivation& derivation) {
  Key key;
  if (derivation.view) key.add(*derivation.view);
  if (derivation.form == shader::WeightForm::Winograd) key.add("winograd");
  return key.bytes;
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
  const std::string name = nameOf(derivation);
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
    device.upload(*storage, derive(derivation, node));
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
