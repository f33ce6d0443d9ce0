#pragma once

#include <emscripten/val.h>

#include <memory>

#include "engine/scheduler.h"
#include "gl/gl_device.h"

namespace texel::bindings {

/// One WebGL2 context, as js/module/bindings.ts declares it.
class Gpu final : plan::Observer {
 public:
  /// One call from the shim. The state of a shared context is borrowed when the call first needs
  /// it, and given back when the call ends.
  class Call {
   public:
    /// Null for a backend with no GPU.
    explicit Call(Gpu* gpu);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

   private:
    Gpu* gpu_;
  };

  /// `owner` is the shim's `GpuOwner`.
  explicit Gpu(emscripten::val owner);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu() override { close(); }

  [[nodiscard]] Call beginCall() { return Call(this); }

  void open(const emscripten::val& renderer, bool linksInParallel);
  void close();
  void giveUp(const emscripten::val& reason);
  void configure(const emscripten::val& settings);
  void share();
  void insist(int change);
  void drain();
  void sendDownloads();
  void emptyPool();
  void forgetBindings();
  emscripten::val describe();
  emscripten::val usage();
  int maxTextureSize();

  void test();
  emscripten::val failure();
  bool isStarting();
  int standing();
  int advance(bool isHidden);
  void noteWait(double ms);
  void noteProbe(double ms, bool hasEnded);
  void finishBuilding();
  void beginRehearsal();
  int endRehearsal();
  /// `observer` gets each pass's JSON before its draws, and undefined after them. Gives the `Place`
  /// that the work would have had without the observer before.
  int observe(emscripten::val observer);
  /// Takes an array of pairs, each a `plan::Pick`.
  void setTuning(const emscripten::val& picks);
  /// For tests. Takes an object of `plan::Thresholds`; those that it lacks get their defaults.
  void setThresholds(const emscripten::val& values);
  /// For tests: `Scheduler::tally`, as an object.
  emscripten::val tally();

  /// For a call that seldom needs the device: the shim's `enter` is put off until it does.
  void enterLate() { mustEnter_ = true; }

  /// Tested, and with its state borrowed.
  [[nodiscard]] gl::GlDevice& device() const {
    return static_cast<gl::GlDevice&>(scheduler->device());
  }

  const std::shared_ptr<Scheduler> scheduler = std::make_shared<Scheduler>(true);

 private:
  [[nodiscard]] bool hasFailed() const { return !scheduler->failure().empty(); }
  void endCall();
  void begin(const plan::Executable& plan, const plan::Dispatch& dispatch,
             const Subgraph& subgraph) override;
  bool end() override;

  emscripten::val owner_;
  emscripten::val observer_;
  Profile ownProfile_ = {};
  gl::GlDevice* device_ = nullptr;  ///< The scheduler's, for use that touches no GL state.
  int calls_ = 0;                   ///< An observer's calls are within another.
  bool mustEnter_ = false;
  bool isShared_ = false;
  bool hasBorrowed_ = false;
  Standing toldStanding_ = Standing::Starting;
};

}  // namespace texel::bindings
