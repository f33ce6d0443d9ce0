#include "runtime/readout.h"

#include <algorithm>
#include <climits>

#include "core/text.h"
#include "shader/glsl.h"
#include "shader/pass.h"

namespace texel::plan {
namespace {

/// Each tensor starts a line, so a scalar takes 4 KiB.
constexpr int widest = 256;
/// That is 4 MiB, which takes as long to copy as the eight reads of a tensor's layers do to answer.
/// It is also the most elements that the shader's `peelShort` takes.
constexpr int tallest = 1024;

/// What one draw reads, as glsl/readout.glsl takes it.
class Sources {
 public:
  explicit Sources(int targetWidth) {
    uniforms[shader::targetWidthUniform] = targetWidth;
    for (int slot = 0; slot < samplers; ++slot) *wordsOf(slot) = INT_MAX;  // It never begins.
  }

  /// False, with nothing added, if no sampler of its kind is left.
  bool add(const Storage& source, int firstLine) {
    const Layout& layout = source.layout;
    const bool holdsIntegers = encodingOf(layout.format).isInteger();
    const auto ofKind =
        holdsIntegers ? std::span(inputs).last(1) : std::span(inputs).first(samplers - 1);
    const auto free = std::ranges::find(ofKind, nullptr);
    if (free == ofKind.end()) return false;
    *free = &source;

    const int units = source.width / layout.widthUnit();
    std::array lines{31, -1, 31, -1};
    const int pair = layout.mapping == Mapping::Wrapped ? 2 : 0;
    lines.at(pair) = halvingsOf(units) - 1;
    lines.at(pair + 1) = units - 1;
    const bool hasWholeTexels = layout.rowLength % 4 == 0 || layout.rows() == 1;
    const int flags = (layout.format == Format::Unorm8 ? 1 : 0) | (hasWholeTexels ? 2 : 0);
    // clang-format off
    const std::array<Word, wordsEach> own{
        firstLine, static_cast<int>(&*free - inputs.data()), layout.rowLength, flags,
        layout.texelsPerRow(), halvingsOf(layout.layers) - 1, layout.layers - 1, 0,
        lines[0], lines[1], lines[2], lines[3]};
    // clang-format on
    std::ranges::copy(own, wordsOf(count_++));
    return true;
  }

  /// The last is for integers. More would have to be bound, to nothing, for every read.
  static constexpr int samplers = 4;
  static constexpr std::size_t wordsEach = 12;
  static constexpr int words = 4 + samplers * wordsEach;
  std::array<const Storage*, samplers> inputs{};
  std::array<Word, words> uniforms{};

 private:
  Word* wordsOf(int slot) { return &uniforms.at(4 + slot * wordsEach); }

  int count_ = 0;
};

}  // namespace

std::shared_ptr<GpuProgram> readoutProgram(Device& device) {
  const std::string_view code = shader::glslFile("readout");
  static const std::string source =
      text("#version 300 es\n#define UNIFORM_VECTORS ", Sources::words / 4, "\n",
           shader::glslFile("prelude"), shader::libraryFor(code), code);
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
  for (std::size_t next = 0; next < storages_.size();) {
    const int firstLine = firstLines_[next];
    Sources sources(width_);
    while (next < storages_.size() && sources.add(*storages_[next], firstLines_[next])) ++next;
    const Rows lines{firstLine, firstLines_[next]};
    device_->draw({*program, sources.uniforms, sources.inputs, {&target, 1}, lines, 0, 1, 4});
  }
  return target;
}

}  // namespace texel::plan
