#include "runtime/readout.h"

#include <algorithm>

#include "core/text.h"
#include "shader/glsl.h"

namespace texel::plan {
namespace {

/// Each tensor starts a line, so a scalar takes 4 KiB.
constexpr int widest = 256;
/// That is 4 MiB, which takes as long to copy as the eight reads of a tensor's layers do to answer.
constexpr int tallest = 1024;

/// As glsl/readout.glsl names them.
std::array<Word, 16> uniformsOf(const Storage& source, int targetWidth, int firstTargetLine) {
  const Layout& layout = source.layout;
  const int units = source.width / layout.widthUnit();
  std::array lines{31, -1, 31, -1};
  const int pair = layout.mapping == Mapping::Wrapped ? 2 : 0;
  lines.at(pair) = halvingsOf(units) - 1;
  lines.at(pair + 1) = units - 1;
  // clang-format off
  return {targetWidth, firstTargetLine, layout.size, layout.rowLength,
          layout.texelsPerRow(), halvingsOf(layout.layers) - 1, layout.layers - 1, 0,
          lines[0], lines[1], lines[2], lines[3],
          encodingOf(layout.format).isInteger(), layout.format == Format::Unorm8};
  // clang-format on
}

}  // namespace

std::shared_ptr<GpuProgram> readoutProgram(Device& device) {
  const std::string_view code = shader::glslFile("readout");
  static const std::string source =
      text("#version 300 es\nprecision highp float;\nprecision highp int;\n",
           shader::libraryFor(code), code);
  return device.program(source);
}

Readout::Readout(Device& device)
    : device_(&device),
      width_(std::min(widest, device.limits().textureSize)),
      mostLines_(std::min(tallest, device.limits().textureSize)) {}

bool Readout::add(StorageRef storage) {
  const int end = firstLines_.back() + ceilDivide(storage->layout.size, width_ * 4);
  if (end > mostLines_) return false;
  storages_.push_back(std::move(storage));
  firstLines_.push_back(end);
  return true;
}

bool Readout::savesReads() const {
  const auto hasLayers = [](const StorageRef& each) {
    return std::min(each->layout.layers, each->layout.rows()) > 1;
  };
  return storages_.size() > 1 || std::ranges::any_of(storages_, hasLayers);
}

StorageRef Readout::draw() const {
  const auto program = readoutProgram(*device_);
  StorageRef target = device_->allocate(
      {firstLines_.back() * width_ * 4, width_ * 4, 1, Format::Int32, Mapping::Plain}, Fit::Loose);
  for (std::size_t number = 0; number < storages_.size(); ++number) {
    const Storage& source = *storages_[number];
    const Rows lines{firstLines_[number], firstLines_[number + 1]};
    std::array<const Storage*, 2> inputs{};
    inputs.at(encodingOf(source.layout.format).isInteger() ? 1 : 0) = &source;
    device_->draw(
        {*program, uniformsOf(source, width_, lines.first), inputs, {&target, 1}, lines, 0, 1, 4});
  }
  return target;
}

}  // namespace texel::plan
