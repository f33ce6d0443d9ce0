#include "bindings/gpu.h"

#include <emscripten/bind.h>

#include "bindings/guard.h"
#include "engine/explain.h"

namespace texel::bindings {

void Gpu::open(const std::string& renderer, bool linksInParallel) {
  ownProfile_ = &profileOf(renderer);
  const bool isSoftware = ownProfile_ == &profileNamed("software");
  auto device = std::make_unique<gl::GlDevice>(gl::GlDevice::Traits{isSoftware, linksInParallel});
  device_ = device.get();
  scheduler->setDevice(std::move(device));
}

void Gpu::close() {
  rehearsed_.clear();
  device_ = nullptr;
  scheduler->setDevice(nullptr);
}

void Gpu::configure(bool fuses, bool usesHalf, int maxTextureSize, int maxTargets,
                    const std::string& profile, int busyFragments, double poolBytes,
                    bool keepsHostCopies) {
  scheduler->keepsHostCopies = keepsHostCopies;
  plan::Options& options = scheduler->options;
  options.profile = profile.empty() ? *ownProfile_ : profileNamed(profile);
  if (busyFragments > 0) options.profile.busyFragments = busyFragments;
  options.fuses = fuses;
  options.usesHalf = usesHalf;
  device().setCeiling({.textureSize = maxTextureSize, .targets = maxTargets});
  device().pool().setMaxFreeBytes(
      static_cast<std::int64_t>(poolBytes > 0 ? std::min(poolBytes, 1e15) : 0));
}

void Gpu::share(emscripten::val onDeviceUse) {
  scheduler->onDeviceUse = [call = std::move(onDeviceUse)] { call(); };
}

void Gpu::emptyPool() {
  if (device_) device_->pool().trim(0);
}

void Gpu::drain() { device().drain(); }
void Gpu::forgetBindings() {
  if (device_) device_->forgetBindings();
}
int Gpu::maxTextureSize() { return device().limits().textureSize; }
double Gpu::allocatedBytes() { return static_cast<double>(device().pool().allocatedBytes()); }
double Gpu::freeBytes() { return static_cast<double>(device().pool().freeBytes()); }
int Gpu::programCount() { return device().programCount(); }

void Gpu::beginRehearsal() { scheduler->beginRehearsal(); }

int Gpu::endRehearsal() {
  rehearsed_ = scheduler->endRehearsal();
  return static_cast<int>(rehearsed_.size());
}

// After a lost context there is nothing left to link.
void Gpu::startLinking(int program) {
  if (program < std::ssize(rehearsed_)) rehearsed_.at(program)->startLinking();
}

void Gpu::awaitLinking(int program) {
  if (program < std::ssize(rehearsed_)) rehearsed_.at(program)->awaitLinking();
}

bool Gpu::isLinked(int program) {
  return program >= std::ssize(rehearsed_) || rehearsed_.at(program)->isLinked();
}

void Gpu::observe(emscripten::val observer) {
  observer_ = std::move(observer);
  scheduler->observer = observer_.isUndefined() ? nullptr : static_cast<plan::Observer*>(this);
}

void Gpu::beginStep(const plan::Plan& plan, const plan::Step& step, const Subgraph& subgraph) {
  observer_(describeStep(plan, step, subgraph),
            static_cast<gl::LinkedProgram&>(*step.program).source());
}

void Gpu::endStep() { observer_(); }

EMSCRIPTEN_BINDINGS(gpu) {
  emscripten::class_<Gpu>("Gpu")
      .constructor()
      .function("open", guarded<&Gpu::open>)
      .function("close", guarded<&Gpu::close>)
      .function("configure", guarded<&Gpu::configure>)
      .function("share", guarded<&Gpu::share>)
      .function("emptyPool", guarded<&Gpu::emptyPool>)
      .function("drain", guarded<&Gpu::drain>)
      .function("forgetBindings", guarded<&Gpu::forgetBindings>)
      .function("maxTextureSize", guarded<&Gpu::maxTextureSize>)
      .function("allocatedBytes", guarded<&Gpu::allocatedBytes>)
      .function("freeBytes", guarded<&Gpu::freeBytes>)
      .function("programCount", guarded<&Gpu::programCount>)
      .function("beginRehearsal", guarded<&Gpu::beginRehearsal>)
      .function("endRehearsal", guarded<&Gpu::endRehearsal>)
      .function("startLinking", guarded<&Gpu::startLinking>)
      .function("awaitLinking", guarded<&Gpu::awaitLinking>)
      .function("isLinked", guarded<&Gpu::isLinked>)
      .function("observe", guarded<&Gpu::observe>);
}

}  // namespace texel::bindings
