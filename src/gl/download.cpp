#include "gl/download.h"

#include <webgl/webgl2.h>

#include <algorithm>

#include "core/error.h"

namespace texel::gl {
namespace {

constexpr int maxWholeTexels = 1 << 22;

GLenum readType(const Layout& layout) { return encodingOf(layout.format).readType; }

GLintptr bytesToRead(const Layout& layout, int texels) {
  return GLintptr{texels} * (readType(layout) == GL_UNSIGNED_BYTE ? 4 : 16);
}

/// Makes a word of each of the bytes with which `words` starts.
void widen(std::span<Word> words) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(words.data());
  for (std::size_t i = words.size(); i-- > 0;) words[i] = bytes[i];
}

/// A read from a lost context leaves its destination as it was, and the browser may not tell of the
/// loss until later. So the first texel is marked beforehand, with bits that no result will have.
Buffer readChecked(const Layout& layout, int texels, const auto& read) {
  constexpr Word mark[] = {0x7FD3A5C1, 0x1B5E7E57, -0x5EED1057, 0x7FC0FFEE};
  Buffer words(texels * 4);
  std::ranges::copy(mark, words.as().begin());
  read(words.as().data());
  require(!std::ranges::equal(mark, words.as().first(4)), "the WebGL context was lost");
  if (readType(layout) == GL_UNSIGNED_BYTE) widen(words.as());
  return words;
}

/// Hands a layout's elements to a sink; `fetch(band, layer)` gives their texels.
void unpack(const Layout& layout, const Sink& sink, const auto& fetch) {
  // With several layers, only whole rows of a band are consecutive elements.
  forEachBand(layout, layout.layers > 1 ? layout.texelsPerRow() : 1, [&](Band band) {
    const ElementRange range = elementsOf(layout, band);
    if (layout.isDense()) return sink(range.first, fetch(band, 0).first(range.count));
    const Buffer elements(range.count);
    for (int layer = 0; layer < std::min(layout.layers, layout.rows()); ++layer) {
      unpackBand(layout, band, layer, fetch(band, layer), elements.as());
    }
    sink(range.first, elements.as());
  });
}

class BlockingDownload final : public Download {
 public:
  BlockingDownload(std::shared_ptr<plan::Loan> storage, Bindings& bindings, ErrorWatch& watch)
      : storage_(std::move(storage)), bindings_(&bindings), watch_(&watch) {}

  void finish(const Sink& sink) override {
    // Storage that is not lost still has its device.
    if (!storage_->isLost()) watch_->check(true);
    requireUnspoiled(storage_->isLost());
    const Layout& layout = storage_->layout;
    const int width = storage_->width;
    Buffer texels;
    unpack(layout, sink, [&](Band band, int layer) {
      const int top = band.first / width;
      const int height = ceilDivide(band.first + band.count, width) - top;
      textureOf(*storage_).bindAsTarget(layer, 1, *bindings_);
      texels = readChecked(layout, width * height, [&](Word* out) {
        glReadPixels(0, top, width, height, pixelFormatOf(layout), readType(layout), out);
      });
      return texels.as().subspan(static_cast<std::size_t>(band.first % width) * 4);
    });
  }

 private:
  std::shared_ptr<plan::Loan> storage_;
  Bindings* bindings_;
  ErrorWatch* watch_;
};

/// Copies into pixel buffers at once, so the texture is free for other work. Each layer has its
/// own, since on Direct3D a second read into one buffer waits for the first.
class DeferredDownload final : public Download {
 public:
  DeferredDownload(const plan::Loan& storage, GLenum usage, Bindings& bindings, ErrorWatch& watch,
                   const std::shared_ptr<PixelBuffers>& owner)
      : layout_(storage.layout),
        layerTexels_(storage.width * storage.height()),
        isSpoiled_(storage.isSpoiled),
        watch_(&watch),
        owner_(owner),
        buffers_(std::min(layout_.layers, layout_.rows())) {
    require(layerTexels_ <= INT32_MAX / 16, "a texture of ", layout_.bytes(),
            " bytes is too large to read without blocking");
    for (int layer = 0; GLuint& buffer : buffers_) {
      buffer = owner->add();
      glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
      glBufferData(GL_PIXEL_PACK_BUFFER, bytesToRead(layout_, layerTexels_), nullptr, usage);
      textureOf(storage).bindAsTarget(layer++, 1, bindings);
      glReadPixels(0, 0, storage.width, storage.height(), pixelFormatOf(layout_), readType(layout_),
                   nullptr);
    }
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  }
  DeferredDownload(const DeferredDownload&) = delete;
  DeferredDownload& operator=(const DeferredDownload&) = delete;
  ~DeferredDownload() override {
    if (const auto owner = owner_.lock()) {
      for (const GLuint buffer : buffers_) owner->remove(buffer);
    }
  }

  void finish(const Sink& sink) override {
    require(!owner_.expired(), "the WebGL context was lost");
    watch_->check();
    requireUnspoiled(*isSpoiled_);
    // Chrome serves only the first read of a buffer without blocking, so each is read whole.
    const bool isWhole = layerTexels_ <= maxWholeTexels / std::ssize(buffers_);
    std::vector<Buffer> layers(buffers_.size());
    unpack(layout_, sink, [&](Band band, int layer) {
      Buffer& texels = layers[layer];
      if (!isWhole) return (texels = read(layer, band.first, band.count)).as();
      if (!texels) texels = read(layer, 0, layerTexels_);
      return texels.as().subspan(static_cast<std::size_t>(band.first) * 4);
    });
  }

 private:
  [[nodiscard]] Buffer read(int layer, int first, int count) const {
    return readChecked(layout_, count, [&](Word* out) {
      glBindBuffer(GL_PIXEL_PACK_BUFFER, buffers_[layer]);
      glGetBufferSubData(GL_PIXEL_PACK_BUFFER, bytesToRead(layout_, first),
                         bytesToRead(layout_, count), out);
      glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    });
  }

  Layout layout_;
  int layerTexels_;
  std::shared_ptr<const bool> isSpoiled_;
  ErrorWatch* watch_;
  std::weak_ptr<PixelBuffers> owner_;
  std::vector<GLuint> buffers_;
};

}  // namespace

GLuint PixelBuffers::add() {
  glGenBuffers(1, &names_.emplace_back());
  return names_.back();
}

void PixelBuffers::remove(GLuint name) {
  std::erase(names_, name);
  glDeleteBuffers(1, &name);
}

std::unique_ptr<Download> download(std::shared_ptr<plan::Loan> storage, Timing timing,
                                   Bindings& bindings, ErrorWatch& watch,
                                   const std::shared_ptr<PixelBuffers>& buffers) {
  if (timing == Timing::Blocking) {
    return std::make_unique<BlockingDownload>(std::move(storage), bindings, watch);
  }
  // Chrome warns of a buffer that is meant for reading, and is read with no fence.
  const GLenum usage = timing == Timing::Deferred ? GL_STREAM_READ : GL_STREAM_COPY;
  return std::make_unique<DeferredDownload>(*storage, usage, bindings, watch, buffers);
}

}  // namespace texel::gl
