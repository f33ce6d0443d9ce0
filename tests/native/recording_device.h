#pragma once

#include <list>

#include "runtime/execute.h"
#include "runtime/program_cache.h"
#include "runtime/texture_pool.h"

namespace texel::test {

/// What the next draw is meant to read and write, as far as that is known.
struct Intent {
  struct Input {
    Elements elements;
    bool isStrip = false;  ///< Only its first rows need be written; the verifier checks which.
  };

  std::vector<Input> inputs;
  std::vector<Elements> outputs;
};

/// What recording devices were asked to do, and the faults that they are to show.
struct DeviceLog {
  int links = 0;
  int trials = 0;
  int draws = 0;        ///< Without the trials.
  int texelsDrawn = 0;  ///< In one layer of each output.
  int uploads = 0;
  int drains = 0;
  int texturesMade = 0;
  int texturesAlive = 0;
  std::int64_t largestTexture = 0;  ///< In bytes.
  /// The calls that would have given garbage on a GPU. The engine would swallow some exceptions.
  std::vector<std::string> faults;

  Limits limits = {.targets = 8};
  Intent intent;
  int drawsUntilRefusal = -1;  ///< The draw that finds this at 0 throws.
  bool readsZeros = false;     ///< Otherwise a download gives what is known, or else nothing.
};

/// It knows which texels have been written, and for which storage.
class RecordedTexture final : public plan::Texture {
 public:
  /// What one storage has in the texture.
  struct Tenant {
    std::weak_ptr<const plan::Loan> storage;
    std::vector<bool> isWritten;  ///< For each row; a draw writes all texels of its rows.
    Elements elements;
  };

  RecordedTexture(const plan::TextureShape& shape, DeviceLog& log);
  ~RecordedTexture() override { --log_->texturesAlive; }

  /// Several only where a tensor has grown.
  std::list<Tenant> tenants;

 private:
  DeviceLog* log_;
};

class RecordedProgram final : public GpuProgram {
 public:
  RecordedProgram(std::string source, DeviceLog& log) : source_(std::move(source)), log_(&log) {}

  void startLinking() override { log_->links += std::exchange(isLinked_, true) ? 0 : 1; }
  bool isLinked() override { return isLinked_; }
  void awaitLinking() override { startLinking(); }
  [[nodiscard]] const std::string& source() const { return source_; }

 private:
  std::string source_;
  DeviceLog* log_;
  bool isLinked_ = false;
};

/// A device that runs no shader. It counts its calls, and notes a fault at one that would give
/// garbage on a GPU: a read of a texel that was not written or has been overwritten, or of the
/// texture being drawn.
class RecordingDevice final : public Device {
 public:
  explicit RecordingDevice(DeviceLog& log);

  [[nodiscard]] Limits limits() const override;
  [[nodiscard]] bool linksInParallel() const override { return false; }
  std::shared_ptr<GpuProgram> program(const std::string& source) override;
  StorageRef allocate(const Layout& layout, Fit fit, std::span<const Layout> others) override;
  void upload(const Storage& storage, const Source& elements) override;
  StorageRef copyPixel(std::array<std::uint8_t, 4> rgba) override;
  void draw(const Draw& draw) override;
  void submit() override {}
  void drain() override { ++log_->drains; }
  std::unique_ptr<Download> download(StorageRef storage, Timing timing) override;
  void sendDownloads(Timing /*timing*/) override {}

  [[nodiscard]] std::int64_t bytesInUse() const {
    return pool_->allocatedBytes() - pool_->freeBytes();
  }

 private:
  void expect(bool holds, const char* fault) const;
  void write(const Storage& storage, Rows rows, Elements elements) const;
  void read(const Storage& storage, const Intent::Input& intended) const;

  DeviceLog* log_;
  std::shared_ptr<plan::TexturePool> pool_;
  plan::ProgramCache<RecordedProgram> programs_;
};

/// What was uploaded or meant to be drawn; null if that is not known.
Elements elementsIn(const Storage& storage);

}  // namespace texel::test
