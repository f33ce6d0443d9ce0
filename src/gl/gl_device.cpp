#include "gl/gl_device.h"

#include <algorithm>

#include "core/error.h"
#include "gl/copy.h"
#include "gl/upload.h"
#include "shader/glsl.h"

namespace texel::gl {
namespace {

/// About an eighth of a second on a slow phone. Windows resets a GPU whose draw takes two seconds.
constexpr std::int64_t maxFetchesPerDraw = 1 << 27;
/// ANGLE refuses a texture of over 1280 MiB. This leaves room for a texture's last line.
constexpr int hardwareMebibytes = 1270;
/// SwiftShader answers a texture of a gibibyte by losing the context, after which Chrome gives the
/// page no other.
constexpr int softwareMebibytes = 1020;

int powerOfTwoBelow(int value) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(value)));
}

int limitOf(GLenum name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return powerOfTwoBelow(value);
}

class BorrowedFramebuffer final : public Surface {
 public:
  BorrowedFramebuffer(GLuint name, int width, int height)
      : Surface({Format::Float32, width, height, 1}), name_(name) {}

  void bindAsTarget(int /*firstLayer*/, int /*count*/, Bindings& bindings) override {
    bindings.framebuffer(name_);
  }

 private:
  GLuint name_;
};

}  // namespace

GlDevice::GlDevice(Traits traits)
    : pool_(std::make_shared<plan::TexturePool>(
          [this](const plan::TextureShape& shape) { return createTexture(shape); })) {
  watch_.isShared = traits.isShared;
  // It is on by default, and lets a driver change the bytes that are drawn to a canvas.
  glDisable(GL_DITHER);
  limits_ =
      hardware_ = {.textureSize = std::min(limitOf(GL_MAX_TEXTURE_SIZE), 16384),
                   .layers = features.layers = limitOf(GL_MAX_ARRAY_TEXTURE_LAYERS),
                   .textureMebibytes = traits.isSoftware ? softwareMebibytes : hardwareMebibytes,
                   .targets = features.targets = probeTargets()};
  compiler_ = {compileShader(GL_VERTEX_SHADER, shader::glslFile("vertex")), traits.linksInParallel};
}

GlDevice::~GlDevice() { glDeleteShader(compiler_.vertexShader); }

// Apple's GPUs bound the bytes of all targets together, whatever MAX_DRAW_BUFFERS says.
int GlDevice::probeTargets() {
  ArrayTexture probe({Format::Float32, 1, 1, 8}, bindings_);
  for (int targets = std::min(limitOf(GL_MAX_DRAW_BUFFERS), 8); targets > 0; targets /= 2) {
    probe.bindAsTarget(0, targets, bindings_);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) return targets;
  }
  fail("this device cannot render to float32 textures");
}

Limits GlDevice::limits() const {
  Limits limits = limits_;
  limits.targets = std::min(limits.targets, features.targets);
  limits.layers = features.layers;
  return limits;
}

void GlDevice::setCeiling(int textureSize, int targets) {
  const auto lower = [](int own, int ceiling) {
    return ceiling > 0 ? std::min(own, powerOfTwoBelow(ceiling)) : own;
  };
  limits_.textureSize = lower(hardware_.textureSize, textureSize);
  limits_.targets = lower(hardware_.targets, targets);
}

std::shared_ptr<GpuProgram> GlDevice::program(const std::string& source) {
  return programs_.programFor(source, compiler_, bindings_);
}

std::unique_ptr<plan::Texture> GlDevice::createTexture(const plan::TextureShape& shape) {
  // Asking for errors at once stalls the pipeline, which only a large texture is worth.
  const bool isLarge = shape.bytes() >= 16 << 20;
  if (isLarge) watch_.check(true);
  watch_.suspect();
  auto texture = std::make_unique<ArrayTexture>(shape, bindings_);
  if (isLarge && glGetError() != GL_NO_ERROR) return nullptr;
  return texture;
}

std::shared_ptr<plan::Loan> GlDevice::acquire(const plan::TextureRequest& request) {
  // A free texture may be one whose allocation the driver refused.
  if (watch_.takeRefusal()) pool_->trim(0);
  auto storage = pool_->acquire(request);
  storage->isSpoiled = watch_.batch();
  return storage;
}

StorageRef GlDevice::allocate(const Layout& layout, Fit fit, std::span<const Layout> others) {
  return acquire({layout, fit, limits_.textureSize, 0, others});
}

void GlDevice::upload(const Storage& storage, const Source& elements) {
  gl::upload(static_cast<const plan::Loan&>(storage), elements, bindings_);
}

void GlDevice::draw(const Draw& draw) {
  auto& program = static_cast<LinkedProgram&>(draw.program);
  auto& output = static_cast<plan::Loan&>(*draw.outputs[0]);
  const bool isFirstDraw = !draw.isTrial && program.noteDrawTo(output.layout.format);
  if (!draw.isTrial) watch_.beginDraw(isFirstDraw);
  for (const StorageRef& each : draw.outputs) {
    static_cast<plan::Loan&>(*each).isSpoiled = watch_.batch();
  }

  program.use(draw.uniforms);
  std::array<GLuint, Bindings::units> textures{};
  for (int unit = 0; const Storage* input : draw.inputs) {
    requireUnspoiled(input && input->isLost());
    textures[unit++] = input ? textureOf(*input).name() : 0;
  }
  bindings_.textures(std::span(textures).first(draw.inputs.size()));
  const bool isJoint = draw.outputs.size() > 1;
  if (isJoint) {
    joint_.attach(draw.outputs, draw.firstLayer, bindings_);
  } else {
    static_cast<Surface&>(output.texture()).bindAsTarget(draw.firstLayer, draw.targets, bindings_);
  }
  const auto [firstLine, height] = output.linesOf(draw.rows);
  const auto rows = static_cast<int>(
      std::clamp<std::int64_t>(maxFetchesPerDraw / draw.fetches / output.width, 1, height));
  for (int top = firstLine; top < height; top += rows) {
    if (top > firstLine) glFlush();
    bindings_.viewport(top, output.width, std::min(rows, height - top));
    glDrawArrays(GL_TRIANGLES, 0, 3);
  }
  if (isJoint) joint_.detach();
  // The next program is probably new too. The device can work while the driver compiles that.
  if (isFirstDraw) glFlush();
}

void GlDevice::submit() { glFlush(); }

// In browsers glFinish does not wait, but reading a pixel does.
void GlDevice::drain() {
  watch_.check(true);
  download(allocate({.size = 1}, Fit::Loose, {}), Timing::Blocking)->finish([](int, auto) {});
}

std::unique_ptr<Download> GlDevice::read(StorageRef storage, Timing timing) {
  return gl::download(std::static_pointer_cast<plan::Loan>(std::move(storage)), timing, bindings_,
                      watch_, pixelBuffers_);
}

std::unique_ptr<Download> GlDevice::download(StorageRef storage, Timing timing) {
  if (!features.readsBuffers) return read(std::move(storage), Timing::Blocking);
  return downloads_.add(storage, timing);
}

Layout GlDevice::layoutOfCopy(int width, int height, Format format) {
  return {sizeOf({height, powerOfTwoAbove(width), 4}), 4, 1, format};
}

StorageRef GlDevice::copyTexture(GLuint texture, int width, int height, Format format) {
  require(std::min(width, height) > 0 && std::max(width, height) <= limits_.textureSize,
          "a texture of ", width, " by ", height, " is outside this device's limit of ",
          limits_.textureSize);
  watch_.beginDraw(!std::exchange(hasCopied_, true));
  auto storage = acquire({layoutOfCopy(width, height, format), Fit::Close, limits_.textureSize,
                          powerOfTwoAbove(width)});
  const auto copy = features.blits ? nullptr : program(std::string(shader::glslFile("copy")));
  textureOf(*storage).bindAsTarget(0, 1, bindings_);
  copyToTarget(texture, width, height, static_cast<LinkedProgram*>(copy.get()), bindings_);
  return storage;
}

StorageRef GlDevice::copyPixel(std::array<std::uint8_t, 4> rgba) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, rgba.data());
  StorageRef storage = copyTexture(texture, 1, 1, Format::Unorm8);
  glDeleteTextures(1, &texture);
  return storage;
}

StorageRef GlDevice::borrowFramebuffer(GLuint framebuffer, int width, int height) {
  return std::make_shared<plan::Loan>(
      Layout{sizeOf({height, width, 4}), 4}, width,
      std::make_unique<BorrowedFramebuffer>(framebuffer, width, height));
}

}  // namespace texel::gl
