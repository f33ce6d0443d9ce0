#include "recording_device.h"

#include <cmath>

#include "core/error.h"

namespace texel::test {
namespace {

const plan::Loan& loanOf(const Storage& storage) { return static_cast<const plan::Loan&>(storage); }

RecordedTexture& textureOf(const Storage& storage) {
  return static_cast<RecordedTexture&>(loanOf(storage).texture());
}

RecordedTexture::Tenant* tenantOf(const Storage& storage) {
  for (RecordedTexture::Tenant& tenant : textureOf(storage).tenants) {
    if (tenant.storage.lock().get() == &storage) return &tenant;
  }
  return nullptr;
}

float widen(std::uint16_t half) {
  const int exponent = half >> 10 & 31;
  const int fraction = half & 1023;
  const float magnitude = exponent == 31 ? (fraction > 0 ? NAN : INFINITY)
                          : exponent == 0
                              ? std::ldexp(static_cast<float>(fraction), -24)
                              : std::ldexp(static_cast<float>(1024 + fraction), exponent - 25);
  return half >> 15 ? -magnitude : magnitude;
}

/// The elements as a shader would see them.
Elements asStored(const Source& source, const Storage& storage) {
  const Format format = storage.layout.format;
  Buffer elements = copyOf(source, storage.layout.size);
  if (format != Format::Float16 && encodingOf(format).levels == 0) {
    return share(std::move(elements));
  }
  const Buffer packed = copyOf(elements, storage.layout.size);
  packLanes(packed.as(), format, storage.grid);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(packed.as().data());
  const auto* shorts = reinterpret_cast<const std::uint16_t*>(bytes);
  const auto [nearestLevel, step, nearest] = storage.grid;
  for (int i = 0; float& element : elements.as<float>()) {
    const auto level = static_cast<float>(format == Format::Grid8 ? bytes[i] : shorts[i]);
    const float stored =
        format == Format::Float16 ? widen(shorts[i]) : (level - nearestLevel) * step + nearest;
    // A grid is right to a few roundings.
    if (format == Format::Float16 ||
        std::abs(stored - element) > 0x1p-21F * std::abs(element) + 0x1p-16F * step) {
      element = stored;
    }
    ++i;
  }
  return share(std::move(elements));
}

class RecordedDownload final : public Download {
 public:
  RecordedDownload(Elements elements, std::weak_ptr<const void> device)
      : elements_(std::move(elements)), device_(std::move(device)) {}

  void finish(const Sink& sink) override {
    require(!device_.expired(), "the WebGL context was lost");
    if (elements_) sink(0, elements_->onHeap()->as());
  }

 private:
  Elements elements_;
  std::weak_ptr<const void> device_;
};

}  // namespace

Elements elementsIn(const Storage& storage) {
  const RecordedTexture::Tenant* tenant = tenantOf(storage);
  return tenant ? tenant->elements : nullptr;
}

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
  Limits limits = log_->limits;
  limits.layers = features.layers;
  limits.targets = std::min(limits.targets, features.targets);
  return limits;
}

std::shared_ptr<GpuProgram> RecordingDevice::program(const std::string& source) {
  return programs_.programFor(source, *log_);
}

StorageRef RecordingDevice::allocate(const Layout& layout, Fit fit,
                                     std::span<const Layout> others) {
  return pool_->acquire({layout, fit, limits().textureSize, 0, others});
}

void RecordingDevice::expect(bool holds, const char* fault) const {
  if (!holds) log_->faults.emplace_back(fault);
}

void RecordingDevice::write(const Storage& storage, Rows rows, Elements elements) const {
  const Layout& layout = storage.layout;
  RecordedTexture& texture = textureOf(storage);
  const plan::TextureShape& shape = texture.shape;
  const bool fits = storage.width > 0 && storage.width <= shape.width &&
                    layout.layers <= shape.layers && loanOf(storage).height() <= shape.height &&
                    layout.format == shape.format;
  expect(fits, "storage does not fit its texture");
  if (!fits) return;
  // A draw covers whole lines.
  const auto startsLine = [&](int row) {
    return row % layout.layers == 0 &&
           row / layout.layers * layout.texelsPerRow() % storage.width == 0;
  };
  expect(startsLine(rows.first), "a draw overwrites the rows before its own");

  RecordedTexture::Tenant* tenant = tenantOf(storage);
  if (!tenant) {
    // It inherits the rows that it does not overwrite, and only then do earlier tenants stay.
    const auto kept = static_cast<std::size_t>(rows.first);
    std::erase_if(texture.tenants, [&](const auto& old) { return old.isWritten.size() > kept; });
    std::vector<bool> isWritten =
        texture.tenants.empty() ? std::vector<bool>{} : texture.tenants.back().isWritten;
    isWritten.resize(layout.rows());
    tenant = &texture.tenants.emplace_back(loanOf(storage).weak_from_this(), std::move(isWritten));
  }
  tenant->elements = std::move(elements);
  std::fill_n(tenant->isWritten.begin() + rows.first, rows.count(), true);
}

void RecordingDevice::read(const Storage& storage, const Intent::Input& intended) const {
  const RecordedTexture::Tenant* tenant = storage.isLost() ? nullptr : tenantOf(storage);
  expect(tenant != nullptr, "a read of storage that is lost, overwritten or new");
  if (!tenant) return;
  const std::vector<bool>& isWritten = tenant->isWritten;
  expect(intended.isStrip ? isWritten[0] : std::ranges::find(isWritten, false) == isWritten.end(),
         "a read of texels that were not written");
  if (!intended.elements || !tenant->elements) return;
  const std::span<const float> held = tenant->elements->onHeap()->as<float>();
  const std::span<const float> needed = intended.elements->onHeap()->as<float>();
  const auto areEqual = [](float a, float b) { return a == b || toWord(a) == toWord(b); };
  const auto [first, second] = std::ranges::mismatch(held, needed, areEqual);
  if (first == held.end() || second == needed.end()) {
    return expect(held.size() == needed.size(), "a read of another tensor");
  }
  log_->faults.push_back(text("a pass that needs ", *second, " reads ", *first, " from ",
                              encodingOf(storage.layout.format).name));
}

void RecordingDevice::upload(const Storage& storage, const Source& elements) {
  write(storage, {0, storage.layout.rows()}, asStored(elements, storage));
  ++log_->uploads;
}

StorageRef RecordingDevice::copyPixel(std::array<std::uint8_t, 4> /*rgba*/) {
  StorageRef storage = allocate({4, 4, 1, Format::Unorm8}, Fit::Close, {});
  write(*storage, {0, 1}, nullptr);
  return storage;
}

void RecordingDevice::draw(const Draw& draw) {
  Intent intent = log_->intent;
  intent.inputs.resize(draw.inputs.size());
  intent.outputs.resize(draw.outputs.size());
  if (!draw.isTrial && log_->drawsUntilRefusal-- == 0) {
    log_->intent = {};
    fail("the draw was refused");
  }
  expect(draw.program.isLinked(), "a draw with a program that is not linked");
  expect(draw.targets <= features.targets, "a draw to too many targets");
  for (std::size_t i = 0; i < draw.inputs.size(); ++i) {
    if (!draw.inputs[i]) continue;
    if (!draw.isTrial) read(*draw.inputs[i], intent.inputs[i]);
    for (const StorageRef& output : draw.outputs) {
      expect(draw.inputs[i]->textureId() != output->textureId(),
             "a read of the texture being drawn");
    }
  }
  for (std::size_t i = 0; i < draw.outputs.size(); ++i) {
    const Storage& output = *draw.outputs[i];
    const plan::TextureShape& shape = textureOf(output).shape;
    const plan::TextureShape& first = textureOf(*draw.outputs[0]).shape;
    expect(shape.width == first.width && shape.height == first.height &&
               output.width == draw.outputs[0]->width,
           "a draw to textures of several sizes");
    write(output, draw.rows, intent.outputs[i]);
    log_->texelsDrawn +=
        ceilDivide(draw.rows.count(), output.layout.layers) * output.layout.texelsPerRow();
  }
  ++(draw.isTrial ? log_->trials : log_->draws);
}

std::unique_ptr<Download> RecordingDevice::download(StorageRef storage, Timing /*timing*/) {
  read(*storage, {});
  Elements elements = elementsIn(*storage);
  if (log_->readsZeros) {
    Buffer zeros(storage->layout.size);
    std::ranges::fill(zeros.as(), 0);
    elements = share(std::move(zeros));
  }
  return std::make_unique<RecordedDownload>(std::move(elements), pool_);
}

}  // namespace texel::test
