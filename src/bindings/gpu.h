#pragma once

#include <emscripten/val.h>

#include <memory>

#include "engine/scheduler.h"
#include "gl/gl_device.h"

namespace texel::bindings {

/// One WebGL2 context, as js/bindings.ts declares it.
class Gpu final : plan::Observer {
 public:
  Gpu() = default;
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu() override { close(); }

  void open(const std::string& renderer, bool linksInParallel);
  void close();
  void configure(bool fuses, bool usesHalf, int maxTextureSize, int maxTargets,
                 const std::string& profile, int busyFragments, double poolBytes,
                 bool keepsHostCopies);
  void share(emscripten::val onDeviceUse);
  void drain();
  void emptyPool();
  void forgetBindings();
  int maxTextureSize();
  double allocatedBytes();
  double freeBytes();
  int programCount();

  void beginRehearsal();
  int endRehearsal();
  void startLinking(int program);
  bool isLinked(int program);
  void awaitLinking(int program);
  /// `observer` gets each step's JSON before its draws, and undefined after them.
  void observe(emscripten::val observer);

  [[nodiscard]] gl::GlDevice& device() const {
    return static_cast<gl::GlDevice&>(scheduler->device());
  }

  const std::shared_ptr<Scheduler> scheduler = std::make_shared<Scheduler>(nullptr);

 private:
  void beginStep(const plan::Plan& plan, const plan::Step& step, const Subgraph& subgraph) override;
  void endStep() override;

  std::vector<std::shared_ptr<Program>> rehearsed_;
  const Profile* ownProfile_ = nullptr;
  emscripten::val observer_;
  gl::GlDevice* device_ = nullptr;  ///< The scheduler's, for use that touches no GL state.
};

}  // namespace texel::bindings
