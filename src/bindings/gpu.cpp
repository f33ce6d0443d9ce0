#include "bindings/gpu.h"

#include <emscripten/bind.h>

#include "bindings/guard.h"
#include "core/error.h"
#include "engine/explain.h"

namespace texel::bindings {

using emscripten::val;

namespace {

/// A callback of the shim's gives the message of an exception in place of its result.
val checked(val result) {
  if (result.isString()) throw VerbatimError(result.as<std::string>());
  return result;
}

}  // namespace

Gpu::Call::Call(Gpu* gpu) : gpu_(gpu) {
  if (gpu_) ++gpu_->calls_;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a few bytes are allocated.
Gpu::Call::~Call() {
  if (gpu_ && --gpu_->calls_ == 0) gpu_->endCall();
}

void Gpu::endCall() {
  if (std::exchange(hasBorrowed_, false)) {
    if (device_) device_->watch().check();
    owner_.call<void>("giveBack");
  }
  // Any call that needs the device may be the one that finishes its self-test.
  if (!hasToldOfFailure_ && !failure().empty()) {
    hasToldOfFailure_ = true;
    owner_.call<void>("fail");
  }
}

Gpu::Gpu(val owner) : owner_(std::move(owner)) {
  scheduler->onDeviceUse = [this] {
    if (!isShared_ || hasBorrowed_) return;
    checked(owner_.call<val>("borrow"));
    hasBorrowed_ = true;
  };
  scheduler->onBuildingNeeded = [this] { owner_.call<void>("build"); };
}

void Gpu::open(const std::string& renderer, bool linksInParallel) {
  scheduler->onDeviceUse();
  ownProfile_ = &profileOf(renderer);
  const bool isSoftware = ownProfile_ == &profileNamed("software");
  auto device =
      std::make_unique<gl::GlDevice>(gl::GlDevice::Traits{isSoftware, linksInParallel, isShared_});
  device_ = device.get();
  hasToldOfFailure_ = false;
  scheduler->setDevice(std::move(device));
}

void Gpu::close() {
  device_ = nullptr;
  scheduler->setDevice(nullptr);
}

void Gpu::giveUp(const std::string& reason) {
  device_ = nullptr;
  scheduler->giveUp(reason);
}

void Gpu::configure(const val& settings) {
  const auto number = [&](const char* flag) { return settings[flag].as<double>(); };
  const auto isOn = [&](const char* flag) { return number(flag) != 0; };
  scheduler->keepsHostCopies = isOn("TEXEL_KEEP_HOST_COPIES");
  scheduler->setStartsOnHost(isOn("TEXEL_HOST_START"));
  if (!device_) return;

  plan::Options& options = scheduler->options;
  const auto profile = settings["TEXEL_PROFILE"].as<std::string>();
  options.profile = profile.empty() ? *ownProfile_ : profileNamed(profile);
  const int busyFragments = toInt32(number("TEXEL_BUSY_FRAGMENTS"));
  if (busyFragments > 0) options.profile.busyFragments = busyFragments;
  options.disabled = plan::Optimizations::named(settings["TEXEL_DISABLE"].as<std::string>());
  if (!isOn("TEXEL_FUSE")) options.disabled.add(plan::allFusion());
  options.verifies = isOn("TEXEL_VERIFY");
  options.usesHalf = isOn("TEXEL_HALF");
  device_->setCeiling(toInt32(number("TEXEL_MAX_TEXTURE_SIZE")),
                      toInt32(number("TEXEL_MAX_TARGETS")));
  const double poolBytes = number("TEXEL_POOL_BYTES");
  device_->pool().setMaxFreeBytes(
      static_cast<std::int64_t>(poolBytes > 0 ? std::min(poolBytes, 1e15) : 0));
}

void Gpu::share() {
  isShared_ = true;
  if (!device_) return;
  device_->watch().check();
  device_->watch().isShared = true;
}

void Gpu::insist(int change) {
  scheduler->insistence += change;
  scheduler->drawWaiting();
}

void Gpu::drain() {
  if (failure().empty()) device().drain();
}

void Gpu::emptyPool() {
  if (device_) device_->pool().trim(0);
}

void Gpu::forgetBindings() {
  if (device_) device_->forgetBindings();
}

val Gpu::describe() {
  if (!device_) return {};
  const Limits limits = device_->limits();
  val facts = val::object();
  const auto set = [&](const char* name, const val& value) { facts.set(name, value); };
  set("profile", val(scheduler->options.profile.name));
  set("textureSize", val(limits.textureSize));
  set("textureMebibytes", val(limits.textureMebibytes));
  set("layers", val(limits.layers));
  set("targets", val(limits.targets));
  set("storesHalves", val(device_->features.storesHalves));
  set("storesGrids", val(device_->features.storesGrids));
  set("blits", val(device_->features.blits));
  set("readsBuffers", val(device_->features.readsBuffers));
  set("linksInParallel", val(device_->linksInParallel()));
  set("allocatedBytes", val(static_cast<double>(device_->pool().allocatedBytes())));
  set("freeBytes", val(static_cast<double>(device_->pool().freeBytes())));
  set("programs", val(device_->programCount()));
  return facts;
}

int Gpu::maxTextureSize() { return device_ ? device_->limits().textureSize : 0; }

void Gpu::test() { scheduler->device(); }
std::string Gpu::failure() { return scheduler->failure(); }
bool Gpu::isStarting() { return scheduler->isStarting(); }
int Gpu::advance() { return scheduler->advance(); }
void Gpu::beginRehearsal() { scheduler->beginRehearsal(); }
int Gpu::endRehearsal() { return scheduler->endRehearsal(); }

void Gpu::finishBuilding() {
  if (failure().empty()) scheduler->finishBuilding();
}

int Gpu::observe(val observer) {
  scheduler->drawWaiting();
  observer_ = std::move(observer);
  const Place place = scheduler->observedPlace.value_or(Place::Host);
  const bool observes = !observer_.isUndefined();
  scheduler->observer = observes ? static_cast<plan::Observer*>(this) : nullptr;
  scheduler->observedPlace = observes ? std::optional(Place::Host) : std::nullopt;
  return static_cast<int>(place);
}

void Gpu::begin(const plan::Executable& plan, const plan::Dispatch& dispatch,
                const Subgraph& subgraph) {
  checked(observer_(texel::describe(plan, dispatch, subgraph),
                    static_cast<gl::LinkedProgram&>(*dispatch.program).source()));
}

bool Gpu::end() { return checked(observer_()).isTrue(); }

void Gpu::setThresholds(const val& values) {
  plan::Thresholds thresholds;
  const val names = val::global("Object").call<val>("keys", values);
  for (const std::string& name : emscripten::vecFromJSArray<std::string>(names)) {
    thresholds.set(name, values[name].as<int>());
  }
  scheduler->options.thresholds = thresholds;
}

val Gpu::tally() {
  val counts = val::object();
  for (const auto& [name, count] : scheduler->tally) counts.set(std::string(name), count);
  return counts;
}

void Gpu::setTuning(const val& picks) {
  auto tuning = std::make_shared<std::vector<plan::Pick>>();
  for (int i = 0; i < picks["length"].as<int>(); ++i) {
    tuning->push_back({picks[i][0].as<std::string>(), picks[i][1].as<std::string>()});
  }
  scheduler->options.tuning = std::move(tuning);
}

EMSCRIPTEN_BINDINGS(gpu) {
  emscripten::class_<Gpu>("Gpu")
      .constructor<val>()
      .function("open", guarded<&Gpu::open>)
      .function("close", &Gpu::close)
      .function("giveUp", &Gpu::giveUp)
      .function("configure", guarded<&Gpu::configure>)
      .function("share", &Gpu::share)
      .function("insist", guarded<&Gpu::insist>)
      .function("emptyPool", &Gpu::emptyPool)
      .function("drain", guarded<&Gpu::drain>)
      .function("forgetBindings", &Gpu::forgetBindings)
      .function("describe", &Gpu::describe)
      .function("maxTextureSize", &Gpu::maxTextureSize)
      .function("test", guarded<&Gpu::test>)
      .function("failure", &Gpu::failure)
      .function("isStarting", &Gpu::isStarting)
      .function("advance", guarded<&Gpu::advance>)
      .function("finishBuilding", guarded<&Gpu::finishBuilding>)
      .function("beginRehearsal", guarded<&Gpu::beginRehearsal>)
      .function("endRehearsal", guarded<&Gpu::endRehearsal>)
      .function("setTuning", guarded<&Gpu::setTuning>)
      .function("setThresholds", guarded<&Gpu::setThresholds>)
      .function("tally", guarded<&Gpu::tally>)
      .function("observe", guarded<&Gpu::observe>);
}

}  // namespace texel::bindings
