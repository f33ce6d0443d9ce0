#include "gl/gl_device.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "gl/transfer.h"
#include "plan/self_test.h"
#include "shader/glsl.h"

namespace texel::gl {
namespace {

/// Past this many, programs that no cached plan uses are deleted.
constexpr std::size_t maxPrograms = 512;
/// About an eighth of a second on a slow phone. Windows resets a GPU whose draw takes two seconds.
constexpr std::int64_t maxFetchesPerDraw = 1 << 27;
/// SwiftShader answers a texture of a gibibyte by losing the context, after which Chrome gives the
/// page no other. This leaves room for a texture's last line.
constexpr int softwareMebibytes = 1020;

int powerOfTwoBelow(int value) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(value)));
}

int limitOf(GLenum name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return powerOfTwoBelow(value);
}

class BorrowedTarget final : public Target {
 public:
  BorrowedTarget(GLuint framebuffer, int width, int height)
      : Target({sizeOf({height, width, 4}), 4}, width), framebuffer_(framebuffer) {}

  [[nodiscard]] bool isLost() const override { return false; }
  void bind(int /*firstLayer*/, int /*count*/, Bindings& bindings) const override {
    bindings.framebuffer(framebuffer_);
  }

 private:
  GLuint framebuffer_;
};

}  // namespace

GlDevice::GlDevice(Traits traits) {
  hardware_ = {
      .textureSize = std::min(limitOf(GL_MAX_TEXTURE_SIZE), 16384),
      .layers = limitOf(GL_MAX_ARRAY_TEXTURE_LAYERS),
      .textureMebibytes = traits.isSoftware ? softwareMebibytes : Limits{}.textureMebibytes,
      .targets = probeTargets()};
  limits_ = hardware_;
  compiler_ = {compileShader(GL_VERTEX_SHADER, shader::glslFile("vertex")), traits.linksInParallel};
  limits_.targets = hardware_.targets = plan::workingTargets(*this, hardware_.targets);
}

GlDevice::~GlDevice() { glDeleteShader(compiler_.vertexShader); }

// Apple's GPUs bound the bytes of all targets together, whatever MAX_DRAW_BUFFERS says.
int GlDevice::probeTargets() {
  Texture probe({Format::Float32, 1, 1, 8}, bindings_);
  for (int targets = std::min(limitOf(GL_MAX_DRAW_BUFFERS), 8); targets > 0; targets /= 2) {
    probe.bindAsTarget(0, targets, bindings_);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) return targets;
  }
  fail("this device cannot render to float32 textures");
}

void GlDevice::setCeiling(const Limits& ceiling) {
  const auto lower = [&](int Limits::* limit) {
    const int own = hardware_.*limit;
    limits_.*limit = ceiling.*limit > 0 ? std::min(own, powerOfTwoBelow(ceiling.*limit)) : own;
  };
  lower(&Limits::textureSize);
  lower(&Limits::targets);
}

std::shared_ptr<Program> GlDevice::program(const std::string& source) {
  if (const auto found = programs_.find(source); found != programs_.end()) return found->second;
  if (programs_.size() >= maxPrograms) {
    std::erase_if(programs_, [](const auto& entry) { return entry.second.use_count() == 1; });
  }
  const auto program = std::make_shared<LinkedProgram>(source, compiler_);
  programs_.emplace(program->source(), program);
  return program;
}

StorageRef GlDevice::allocate(const Layout& layout, Fit fit) {
  const int width = layout.mapping == Mapping::Plain ? layout.texelsPerRow() : 0;
  return pool_->acquire({layout, fit, limits_.textureSize, width}, bindings_);
}

void GlDevice::upload(const Storage& storage, const Source& elements) {
  gl::upload(static_cast<const TextureStorage&>(storage), elements, bindings_);
}

void GlDevice::draw(const Draw& draw) {
  const int samplers = static_cast<int>(draw.inputs.size());
  auto& program = static_cast<LinkedProgram&>(draw.program);
  const bool isFirstUse = !program.hasBeenUsed();
  program.use(draw.uniforms, samplers, bindings_);
  for (int unit = 0; unit < samplers; ++unit) {
    bindings_.texture(unit,
                      static_cast<const TextureStorage*>(draw.inputs[unit])->texture().name());
  }
  const auto& output = static_cast<const Target&>(*draw.outputs[0]);
  const bool isJoint = draw.outputs.size() > 1;
  if (isJoint) {
    joint_.attach(draw.outputs, draw.firstLayer, bindings_);
  } else {
    output.bind(draw.firstLayer, draw.targets, bindings_);
  }
  const int height = output.height();
  const auto rows = static_cast<int>(
      std::clamp<std::int64_t>(maxFetchesPerDraw / draw.fetches / output.width, 1, height));
  for (int top = 0; top < height; top += rows) {
    if (top > 0) glFlush();
    bindings_.viewport(top, output.width, std::min(rows, height - top));
    glDrawArrays(GL_TRIANGLES, 0, 3);
  }
  if (isJoint) joint_.detach();
  // The next program is probably new too. The device can work while the driver compiles that.
  if (isFirstUse) glFlush();
}

void GlDevice::submit() { glFlush(); }

// In browsers glFinish does not wait, but reading a pixel does.
void GlDevice::drain() {
  download(allocate({.size = 1}, Fit::Loose), Timing::Blocking)->finish([](int, auto) {});
}

std::unique_ptr<Download> GlDevice::download(StorageRef storage, Timing timing) {
  return gl::download(std::static_pointer_cast<TextureStorage>(storage), timing, bindings_);
}

StorageRef GlDevice::copyFramebuffer(GLuint framebuffer, int width, int height, Format format) {
  require(std::min(width, height) > 0 && std::max(width, height) <= limits_.textureSize,
          "a texture of ", width, " by ", height, " is outside this device's limit of ",
          limits_.textureSize);
  const int pitch = static_cast<int>(std::bit_ceil(static_cast<unsigned>(width)));
  const Layout layout{sizeOf({height, pitch, 4}), 4, 1, format};
  const auto storage = pool_->acquire({layout, Fit::Close, limits_.textureSize, pitch}, bindings_);
  storage->bind(0, 1, bindings_);
  // A source that is smaller than claimed must not leave another tensor's elements showing.
  glClearBufferfv(GL_COLOR, 0, std::array<float, 4>{}.data());
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  bindings_.forget();
  return storage;
}

StorageRef GlDevice::borrowFramebuffer(GLuint framebuffer, int width, int height) {
  return std::make_shared<BorrowedTarget>(framebuffer, width, height);
}

}  // namespace texel::gl
