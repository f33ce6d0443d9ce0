#pragma once

#include <memory>

#include "gl/download.h"
#include "gl/download_queue.h"
#include "gl/error_watch.h"
#include "gl/joint_framebuffer.h"
#include "gl/program.h"
#include "runtime/device.h"
#include "runtime/program_cache.h"
#include "runtime/texture_pool.h"

namespace texel::gl {

/// The device of one WebGL2 context, which must be current during every call. When the context is
/// lost the device is destroyed, and all storage that it gave out reports the loss.
class GlDevice final : public Device {
 public:
  struct Traits {
    bool isSoftware;
    bool linksInParallel;
    bool isShared;
  };

  /// Throws if the context cannot render to float32 textures.
  explicit GlDevice(Traits traits);
  GlDevice(const GlDevice&) = delete;
  GlDevice& operator=(const GlDevice&) = delete;
  ~GlDevice() override;

  [[nodiscard]] Limits limits() const override;
  [[nodiscard]] bool linksInParallel() const override { return compiler_.isParallel; }
  std::shared_ptr<GpuProgram> program(const std::string& source) override;
  StorageRef allocate(const Layout& layout, Fit fit, std::span<const Layout> others) override;
  void upload(const Storage& storage, const Source& elements) override;
  StorageRef copyPixel(std::array<std::uint8_t, 4> rgba) override;
  void draw(const Draw& draw) override;
  void submit() override;
  void drain() override;
  std::unique_ptr<Download> download(StorageRef storage, Timing timing) override;
  void sendDownloads(Timing timing) override { downloads_.send(timing); }

  /// Lowers two limits; 0 lifts an earlier ceiling.
  void setCeiling(int textureSize, int targets);

  /// The layout of a copied texture: each line is padded to a power of two of texels.
  static Layout layoutOfCopy(int width, int height, Format format);
  /// Copies a 2D texture of the caller's.
  StorageRef copyTexture(GLuint texture, int width, int height, Format format);
  /// Makes a framebuffer of the caller's, or 0 for the canvas, the place for an Export.
  static StorageRef borrowFramebuffer(GLuint framebuffer, int width, int height);

  [[nodiscard]] Bindings& bindings() { return bindings_; }
  [[nodiscard]] DownloadQueue& downloads() { return downloads_; }
  [[nodiscard]] ErrorWatch& watch() { return watch_; }
  [[nodiscard]] plan::TexturePool& pool() const { return *pool_; }
  [[nodiscard]] int programCount() const { return programs_.size(); }

 private:
  int probeTargets();
  std::unique_ptr<plan::Texture> createTexture(const plan::TextureShape& shape);
  std::shared_ptr<plan::Loan> acquire(const plan::TextureRequest& request);
  std::unique_ptr<Download> read(StorageRef storage, Timing timing);

  Bindings bindings_;
  ErrorWatch watch_;
  std::shared_ptr<plan::TexturePool> pool_;
  std::shared_ptr<PixelBuffers> pixelBuffers_ = std::make_shared<PixelBuffers>();
  Limits hardware_;
  Limits limits_;  ///< Within the ceiling.
  Compiler compiler_;
  JointFramebuffer joint_;
  plan::ProgramCache<LinkedProgram> programs_;
  DownloadQueue downloads_{*this, [this](StorageRef storage, Timing timing) {
                             return read(std::move(storage), timing);
                           }};
  bool hasCopied_ = false;
};

}  // namespace texel::gl
