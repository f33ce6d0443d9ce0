#include "bindings/gpu.h"

#include <emscripten/bind.h>

#include <map>
#include <nlohmann/json.hpp>

#include "bindings/arrays.h"
#include "bindings/guard.h"
#include "core/error.h"
#include "engine/explain.h"

namespace texel::bindings {

using emscripten::val;

namespace {

/// Direct3D compiles a program with several targets again in its first draw, and all told takes
/// about this many microseconds. Measured with FXC 10.0.22621, over the benchmark's models.
constexpr float direct3DLinkTime = 400'000;

/// A callback of the shim's gives the message of an exception in place of its result.
val checked(val result) {
  if (result.isString()) throw VerbatimError(textOf(result));
  return result;
}

/// nlohmann/json allocates in its destructors, where a full heap would end the program. So this
/// fails first. The room is that of a pass with two thousand primitives.
void requireRoomForJson() { ::operator delete(::operator new(256 << 10)); }

std::unique_ptr<Gpu> createGpu(val owner) { return std::make_unique<Gpu>(std::move(owner)); }

}  // namespace

Gpu::Call::Call(Gpu* gpu) : gpu_(gpu) {
  if (gpu_) ++gpu_->calls_;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a few bytes are allocated.
Gpu::Call::~Call() {
  if (gpu_ && --gpu_->calls_ == 0) gpu_->endCall();
}

void Gpu::endCall() {
  mustEnter_ = false;
  if (std::exchange(hasBorrowed_, false)) {
    if (device_) device_->watch().check();
    owner_.call<void>("giveBack");
  }
  const Standing present = scheduler->standing();
  if (std::exchange(toldStanding_, present) != present) owner_.call<void>("noteStanding");
}

Gpu::Gpu(val owner) : owner_(std::move(owner)) {
  scheduler->onWork = [this] {
    if (std::exchange(mustEnter_, false)) checked(owner_.call<val>("enter"));
  };
  scheduler->onDeviceUse = [this] {
    if (!isShared_ || hasBorrowed_) return;
    checked(owner_.call<val>("borrow"));
    hasBorrowed_ = true;
  };
  scheduler->onBuildingNeeded = [this] { owner_.call<void>("build"); };
  scheduler->onProbe = [this] { owner_.call<void>("timeProbe"); };
}

void Gpu::open(const val& renderer, bool linksInParallel) {
  scheduler->onDeviceUse();
  const std::string name = textOf(renderer);
  ownProfile_ = profileOf(name);
  const bool isSoftware = &profileOf(name) == &profileNamed("software");
  if (name.find("Direct3D") != std::string::npos) ownProfile_.linkTime = direct3DLinkTime;
  auto device =
      std::make_unique<gl::GlDevice>(gl::GlDevice::Traits{isSoftware, linksInParallel, isShared_});
  device_ = device.get();
  device_->bindings().onNewUnit = [this](int unit) {
    if (isShared_) checked(owner_.call<val>("borrowUnit", unit));
  };
  device_->downloads().onSharing = [this] { ++scheduler->tally["sharedReads"]; };
  toldStanding_ = Standing::Lost;
  scheduler->setDevice(std::move(device));
}

void Gpu::close() {
  device_ = nullptr;
  scheduler->setDevice(nullptr);
}

void Gpu::giveUp(const val& reason) {
  scheduler->giveUp(textOf(reason));
  device_ = nullptr;
}

void Gpu::configure(const val& settings) {
  const auto number = [&](const char* flag) { return settings[flag].as<double>(); };
  const auto isOn = [&](const char* flag) { return number(flag) != 0; };
  scheduler->keepsHostCopies = isOn("TEXEL_KEEP_HOST_COPIES");
  scheduler->prefersGpu = isOn("TEXEL_PREFER_GPU");
  scheduler->setStartsOnHost(isOn("TEXEL_HOST_START"));
  if (!device_) return;

  plan::Options& options = scheduler->options;
  const std::string profile = textOf(settings["TEXEL_PROFILE"]);
  options.profile = profile.empty() ? ownProfile_ : profileNamed(profile);
  const int busyFragments = toInt32(number("TEXEL_BUSY_FRAGMENTS"));
  if (busyFragments > 0) options.profile.busyFragments = busyFragments;
  options.disabled = plan::Optimizations::named(
      text(textOf(settings["TEXEL_DISABLE"]), " ", isOn("TEXEL_FUSE") ? "" : plan::allFusion));
  device_->downloads().sharesReads = options.allows(plan::Optimization::SharedReads);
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
  if (!hasFailed()) device().drain();
}

void Gpu::sendDownloads() {
  if (!device_ || device_->downloads().isEmpty()) return;
  scheduler->onDeviceUse();
  device_->sendDownloads(Timing::Deferred);
}

void Gpu::emptyPool() {
  if (device_) device_->pool().trim(0);
}

void Gpu::forgetBindings() {
  if (device_) device_->bindings().forget();
}

val Gpu::describe() {
  if (!device_) return stringOf("null");
  requireRoomForJson();
  const Limits limits = device_->limits();
  const nlohmann::json facts{
      {"profile", scheduler->options.profile.name},
      {"linkMicroseconds", static_cast<int>(scheduler->options.profile.linkTime)},
      {"textureSize", limits.textureSize},
      {"textureMebibytes", limits.textureMebibytes},
      {"layers", limits.layers},
      {"targets", limits.targets},
      {"storesHalves", device_->features.storesHalves},
      {"storesGrids", device_->features.storesGrids},
      {"blits", device_->features.blits},
      {"readsBuffers", device_->features.readsBuffers},
      {"linksInParallel", device_->linksInParallel()},
      {"allocatedBytes", device_->pool().allocatedBytes()},
      {"freeBytes", device_->pool().freeBytes()},
      {"programs", device_->programCount()}};
  return stringOf(facts.dump());
}

val Gpu::usage() {
  if (!device_) return {};
  val usage = val::object();
  usage.set("allocatedBytes", static_cast<double>(device_->pool().allocatedBytes()));
  usage.set("freeBytes", static_cast<double>(device_->pool().freeBytes()));
  usage.set("programs", device_->programCount());
  return usage;
}

int Gpu::maxTextureSize() { return device_ ? device_->limits().textureSize : 0; }

void Gpu::test() { scheduler->device(); }
val Gpu::failure() { return stringOf(scheduler->failure()); }
bool Gpu::isStarting() { return scheduler->isStarting(); }
int Gpu::standing() { return static_cast<int>(scheduler->standing()); }
int Gpu::advance(bool isHidden) { return scheduler->advance(isHidden); }
void Gpu::noteWait(double ms) { scheduler->noteWait(1000 * ms); }
void Gpu::noteProbe(double ms, bool hasEnded) { scheduler->noteProbe(1000 * ms, hasEnded); }
void Gpu::beginRehearsal() { scheduler->beginRehearsal(); }
int Gpu::endRehearsal() { return scheduler->endRehearsal(); }

void Gpu::finishBuilding() {
  if (!hasFailed()) scheduler->finishBuilding();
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
  requireRoomForJson();
  checked(observer_(stringOf(texel::describe(plan, dispatch, subgraph)),
                    stringOf(static_cast<gl::LinkedProgram&>(*dispatch.program).source())));
}

bool Gpu::end() { return checked(observer_()).isTrue(); }

void Gpu::setThresholds(const val& values) {
  using plan::Thresholds;
  static const std::map<std::string, int Thresholds::*> fields{
      {"longestOnHeap", &Thresholds::longestOnHeap},
      {"elementsOnHeap", &Thresholds::elementsOnHeap},
      {"fewestHalves", &Thresholds::fewestHalves},
      {"memoryWeight", &Thresholds::memoryWeight},
      {"hostWeight", &Thresholds::hostWeight},
      {"deferredNodes", &Thresholds::deferredNodes},
      {"waitingJobs", &Thresholds::waitingJobs},
      {"pinnedBytes", &Thresholds::pinnedBytes},
      {"sliceMicroseconds", &Thresholds::sliceMicroseconds}};
  Thresholds thresholds;
  const val names = val::global("Object").call<val>("keys", values);
  for (const val& name : emscripten::vecFromJSArray<val>(names)) {
    const auto field = fields.find(textOf(name));
    if (field == fields.end()) fail("there is no threshold named ", textOf(name));
    thresholds.*field->second = values[name].as<int>();
  }
  scheduler->options.thresholds = thresholds;
}

val Gpu::tally() {
  val counts = val::object();
  for (const auto& [name, count] : scheduler->tally) counts.set(stringOf(std::string(name)), count);
  return counts;
}

void Gpu::setTuning(const val& picks) {
  auto tuning = std::make_shared<std::vector<plan::Pick>>();
  for (int i = 0; i < picks["length"].as<int>(); ++i) {
    tuning->push_back({textOf(picks[i][0]), textOf(picks[i][1])});
  }
  scheduler->options.tuning = std::move(tuning);
}

EMSCRIPTEN_BINDINGS(gpu) {
  emscripten::class_<Gpu>("Gpu")
      .function("open", guarded<&Gpu::open>)
      .function("close", &Gpu::close)
      .function("giveUp", guarded<&Gpu::giveUp>)
      .function("configure", guarded<&Gpu::configure>)
      .function("share", &Gpu::share)
      .function("insist", guarded<&Gpu::insist>)
      .function("emptyPool", &Gpu::emptyPool)
      .function("drain", guarded<&Gpu::drain>)
      .function("sendDownloads", guarded<&Gpu::sendDownloads>)
      .function("forgetBindings", &Gpu::forgetBindings)
      .function("describe", guarded<&Gpu::describe>)
      .function("usage", &Gpu::usage)
      .function("maxTextureSize", &Gpu::maxTextureSize)
      .function("test", guarded<&Gpu::test>)
      .function("failure", guarded<&Gpu::failure>)
      .function("isStarting", &Gpu::isStarting)
      .function("standing", &Gpu::standing)
      .function("noteWait", guarded<&Gpu::noteWait>)
      .function("noteProbe", guarded<&Gpu::noteProbe>)
      .function("advance", guarded<&Gpu::advance>)
      .function("finishBuilding", guarded<&Gpu::finishBuilding>)
      .function("beginRehearsal", guarded<&Gpu::beginRehearsal>)
      .function("endRehearsal", guarded<&Gpu::endRehearsal>)
      .function("setTuning", guarded<&Gpu::setTuning>)
      .function("setThresholds", guarded<&Gpu::setThresholds>)
      .function("tally", guarded<&Gpu::tally>)
      .function("observe", guarded<&Gpu::observe>);
  emscripten::function("createGpu", guarded<&createGpu>);
}

}  // namespace texel::bindings
