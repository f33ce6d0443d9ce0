// All that the engine asks of a GPU. src/gl provides it; the native tests provide a recording one.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>

#include "ir/program.h"

namespace texel {

using plan::Fit;

class GpuProgram {
 public:
  virtual ~GpuProgram() = default;
  /// Starts compiling and linking, if that has not begun, and does not wait.
  virtual void startLinking() = 0;
  /// False while the driver says that it is still linking. Few drivers can say so; on the others,
  /// a fence has to pass first.
  [[nodiscard]] virtual bool isLinked() = 0;
  /// Throws if linking failed.
  virtual void awaitLinking() = 0;

  /// Direct3D and Metal compile once more at the first draw to each format.
  [[nodiscard]] bool isReadyFor(Format format) const {
    return (readyFormats_ & bitOf(format)) != 0;
  }
  void setReadyFor(Format format) { readyFormats_ |= bitOf(format); }

 private:
  static unsigned bitOf(Format format) { return 1U << static_cast<unsigned>(format); }

  unsigned readyFormats_ = 0;
};

/// Elements on their way from a device.
class Download {
 public:
  virtual ~Download() = default;
  /// Throws if the driver refused a draw that the elements may depend on.
  virtual void finish(const Sink& sink) = 0;

  /// False if `finish` will make no call of the device's.
  [[nodiscard]] virtual bool usesDevice() const { return true; }

  /// Finishes into the heap. There are `size` elements.
  Elements take(int size) {
    Buffer elements(size);
    finish([&](int first, std::span<const Word> words) {
      std::ranges::copy(words, elements.as().begin() + first);
    });
    return share(std::move(elements));
  }
};

enum class Timing : std::uint8_t {
  Blocking,
  Deferred,  ///< Once it is sent and a fence has passed, `finish` need not wait.
  Unfenced,  ///< Goes the way of `Deferred`, for a test that cannot wait for a fence.
};

struct Draw {
  GpuProgram& program;
  std::span<const Word> uniforms;
  std::span<const Storage* const> inputs;  ///< Null for one that no fragment reads.
  /// One, of which `targets` layers are drawn, or several, with one layer of each.
  std::span<const StorageRef> outputs;
  Rows rows;  ///< Of their layout. The others keep their contents.
  int firstLayer;
  int targets;
  std::int64_t fetches;  ///< About how many each fragment makes.
  bool isTrial = false;  ///< It only makes the driver compile; nothing reads its outputs.
};

/// What a device is believed to get right. The self-test takes away what it gets wrong.
struct Features {
  int targets = 8;
  int layers = 256;
  bool storesHalves = true;
  bool storesGrids = true;
  bool blits = true;         ///< Without it, pictures are copied by a draw.
  bool readsBuffers = true;  ///< Without it, each download reads by itself, when it is finished.

  bool operator==(const Features&) const = default;
};

class Device {
 public:
  virtual ~Device() = default;

  /// They are within `features`.
  [[nodiscard]] virtual Limits limits() const = 0;
  [[nodiscard]] virtual bool linksInParallel() const = 0;
  /// Equal sources give the same program.
  virtual std::shared_ptr<GpuProgram> program(const std::string& source) = 0;
  /// The texture suits the `others` too, which are smaller; see `Storage::reusedFor`.
  virtual StorageRef allocate(const Layout& layout, Fit fit,
                              std::span<const Layout> others = {}) = 0;
  virtual void upload(const Storage& storage, const Source& elements) = 0;
  /// Brings one pixel in by the way that pictures take.
  virtual StorageRef copyPixel(std::array<std::uint8_t, 4> rgba) = 0;
  virtual void draw(const Draw& draw) = 0;
  /// Sets the device to work on all so far.
  virtual void submit() = 0;
  /// Waits until it is done.
  virtual void drain() = 0;
  virtual std::unique_ptr<Download> download(StorageRef storage, Timing timing) = 0;
  /// Starts those that do not block, all together. It comes before the fence.
  virtual void sendDownloads(Timing timing) = 0;

  Features features;
};

}  // namespace texel
