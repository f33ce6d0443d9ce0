#include "recording_device.h"

#include <catch2/catch_test_macros.hpp>

#include "core/error.h"

namespace texel::test {
namespace {

const plan::Texture* textureOf(const Storage& storage) {
  return &static_cast<const plan::Loan&>(storage).texture();
}

class Zeros final : public Download {
 public:
  explicit Zeros(int size) : words_(size) {}

  void finish(const Sink& sink) override { sink(0, words_); }

 private:
  std::vector<Word> words_;
};

}  // namespace

RecordedTexture::RecordedTexture(const plan::TextureShape& shape, DeviceLog& log)
    : Texture(shape), log_(&log) {
  ++log.texturesMade;
  ++log.texturesAlive;
  log.largestTexture = std::max(log.largestTexture, shape.bytes());
}

RecordingDevice::RecordingDevice(DeviceLog& log)
    : log_(&log), pool_(std::make_shared<plan::TexturePool>([&log](const auto& shape) {
        return std::make_unique<RecordedTexture>(shape, log);
      })) {
  pool_->setMaxFreeBytes(INT64_MAX);
}

Limits RecordingDevice::limits() const {
  return {.layers = features.layers, .targets = features.targets};
}

std::shared_ptr<Program> RecordingDevice::program(const std::string& source) {
  return programs_.programFor(source, *log_);
}

StorageRef RecordingDevice::allocate(const Layout& layout, Fit fit) {
  StorageRef storage = pool_->acquire({layout, fit, limits().textureSize});
  written_.erase(storage.get());
  return storage;
}

void RecordingDevice::upload(const Storage& storage, const Source& elements) {
  // For the sanitizers, which then see whether the source has all that it is asked for.
  elements.read(0, Buffer(storage.layout.size).as());
  written_.insert(&storage);
  ++log_->uploads;
}

StorageRef RecordingDevice::copyPixel(std::array<std::uint8_t, 4> /*rgba*/) {
  StorageRef storage = allocate({4, 4, 1, Format::Unorm8}, Fit::Close);
  written_.insert(storage.get());
  return storage;
}

void RecordingDevice::draw(const Draw& draw) {
  require(log_->drawsUntilRefusal-- != 0, "the draw was refused");
  CHECK(draw.program.isLinked());
  CHECK(draw.targets <= features.targets);
  for (const Storage* input : draw.inputs) {
    if (!input) continue;
    CHECK((draw.isTrial || isReadable(*input)));
    for (const StorageRef& output : draw.outputs) CHECK(textureOf(*input) != textureOf(*output));
  }
  for (const StorageRef& output : draw.outputs) {
    written_.insert(output.get());
    log_->texelsDrawn += std::min<std::int64_t>(output->layout.positions(),
                                                std::int64_t{draw.endLine} * output->width) -
                         draw.firstLine * output->width;
  }
  ++(draw.isTrial ? log_->trials : log_->draws);
}

std::unique_ptr<Download> RecordingDevice::download(StorageRef storage, Timing /*timing*/) {
  CHECK(isReadable(*storage));
  return std::make_unique<Zeros>(log_->readsZeros ? storage->layout.size : 0);
}

bool RecordingDevice::isReadable(const Storage& storage) const {
  return !storage.isLost() && written_.contains(&storage);
}

}  // namespace texel::test
