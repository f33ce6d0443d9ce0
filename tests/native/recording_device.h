#pragma once

#include <set>

#include "plan/program_cache.h"
#include "plan/texture_pool.h"

namespace texel::test {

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

  int drawsUntilRefusal = -1;  ///< The draw that finds this at 0 throws.
  bool readsZeros = false;     ///< Otherwise a download gives nothing, and so nothing wrong.
};

class RecordedTexture final : public plan::Texture {
 public:
  RecordedTexture(const plan::TextureShape& shape, DeviceLog& log);
  ~RecordedTexture() override { --log_->texturesAlive; }

 private:
  DeviceLog* log_;
};

class RecordedProgram final : public Program {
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

/// A device that computes nothing. It counts its calls, and fails the test at one that would give
/// garbage on a GPU, such as a draw that reads what was never written.
class RecordingDevice final : public Device {
 public:
  explicit RecordingDevice(DeviceLog& log);

  [[nodiscard]] Limits limits() const override;
  [[nodiscard]] bool linksInParallel() const override { return false; }
  std::shared_ptr<Program> program(const std::string& source) override;
  StorageRef allocate(const Layout& layout, Fit fit) override;
  void upload(const Storage& storage, const Source& elements) override;
  StorageRef copyPixel(std::array<std::uint8_t, 4> rgba) override;
  void draw(const Draw& draw) override;
  void submit() override {}
  void drain() override { ++log_->drains; }
  std::unique_ptr<Download> download(StorageRef storage, Timing timing) override;

 private:
  [[nodiscard]] bool isReadable(const Storage& storage) const;

  DeviceLog* log_;
  std::shared_ptr<plan::TexturePool> pool_;
  plan::ProgramCache<RecordedProgram> programs_;
  std::set<const Storage*> written_;
};

}  // namespace texel::test
