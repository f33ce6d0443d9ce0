// One backend instance's engine, as js/module/bindings.ts declares it.
#include <emscripten/bind.h>

#include <algorithm>
#include <new>

#include "bindings/arrays.h"
#include "bindings/gpu.h"
#include "bindings/guard.h"
#include "bindings/mailbox.h"
#include "bindings/reading.h"
#include "bindings/regexp.h"
#include "engine/backup.h"
#include "engine/engine.h"
#include "graph/movement.h"

namespace texel::bindings {
namespace {

using emscripten::val;

struct Capture {
  Recording recording;
  Capturing kind;
};

class Session {
 public:
  Session(Gpu* gpu, bool pauses)
      : gpu_(gpu), engine_(gpu ? gpu->scheduler : nullptr, replaceByRegExp) {
    engine_.pauses = pauses;
  }

  [[nodiscard]] Gpu::Call beginCall() const { return Gpu::Call(gpu_); }

  int adopt(const val& array, int dtypeNumber, int lastExtent) {
    const auto dtype = static_cast<DType>(dtypeNumber);
    const int length = array["length"].as<int>();
    const Shape shape{length / std::max(lastExtent, 1), std::max(lastExtent, 1)};
    const Tensor tensor = leaf(shape, dtype == DType::Complex64 ? DType::Float32 : dtype);
    // Programs refill the arrays that they gave to tf.tensor, so the elements are copied now.
    storeOnHost(*tensor.node, staysOutside(length)
                                  ? std::make_shared<ArrayCopy>(array, tensor.dtype)
                                  : texel::share(copyOf(ArraySource(array, tensor.dtype), length)));
    return engine_.adopt(tensor, dtype);
  }

  int adoptStrings(const val& strings) {
    const int count = strings["length"].as<int>();
    Buffer numbers(count);
    for (int i = 0; i < count; ++i) {
      numbers.as()[i] = engine_.strings().intern(bytesOf(strings[i]));
    }
    return engine_.adopt(constant(std::move(numbers), {count}, DType::String), DType::String);
  }

  val readStrings(int handle) {
    val strings = val::array();
    for (const Word number : engine_.toHost(engine_.tensorOf(handle)).as()) {
      strings.call<void>("push", heapView(engine_.strings()[number]).call<val>("slice"));
    }
    return strings;
  }

  void forgetStrings() { engine_.strings() = {}; }

  int adoptTexture(int texture, int width, int height, bool isPicture) {
    StorageRef storage = gpu_->device().copyTexture(texture, width, height,
                                                    isPicture ? Format::Unorm8 : Format::Float32);
    const Tensor tensor =
        leaf({height, storage->width, 4}, isPicture ? DType::Int32 : DType::Float32);
    storeOnDevice(*tensor.node, std::move(storage));
    return engine_.adopt(tensor, tensor.dtype);
  }

  /// Takes the bytes that `adoptTexture` would have copied, as a stand-in for the copy.
  int adoptPicture(const val& bytes, int width, int height) {
    const Tensor tensor = leaf({height, width, 4}, DType::Int32);
    storeOnHost(*tensor.node, std::make_shared<ArraySource>(bytes, tensor.dtype));
    expectOnDevice(*tensor.node, gl::GlDevice::layoutOfCopy(width, height, Format::Unorm8));
    return engine_.adopt(tensor, tensor.dtype);
  }

  bool prefersHost(int handle, int room) {
    return engine_.prefersHost(engine_.tensorOf(handle), room);
  }

  void exportToFramebuffer(int handle, int framebuffer, int width, int height) {
    engine_.exportTo(engine_.tensorOf(handle),
                     gl::GlDevice::borrowFramebuffer(framebuffer, width, height));
  }

  bool isLost(int handle) { return texel::isLost(engine_.tensorOf(handle)); }
  int share(int handle) { return engine_.hold(engine_.tensorOf(handle)); }

  /// Disposing is the cure for a full heap, so neither this nor `settleDropped` fails on one. All
  /// that is left undone then is to build the programs of results that nobody read.
  bool release(int handle) {
    try {
      return engine_.release(handle);
    } catch (const std::bad_alloc&) {
      return false;
    }
  }

  void settleDropped() {
    try {
      engine_.settleDropped();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  void markVariable(int handle) { engine_.markVariable(handle); }

  /// Plans as a read of this handle would; of none, if it is 0.
  void flush(int handle) {
    if (handle != 0) engine_.startReading(engine_.tensorOf(handle));
    engine_.flush();
  }

  std::unique_ptr<Reading> read(int handle, bool isAwaited) {
    const Tensor& tensor = engine_.tensorOf(handle);
    return std::make_unique<Reading>(gpu_, engine_.scheduler(),
                                     engine_.startReading(tensor, isAwaited));
  }

  [[nodiscard]] bool hasPaused() const { return engine_.scheduler()->hasPaused(); }
  void work() { engine_.scheduler()->work(); }

  [[nodiscard]] double kernelsOnHost() const { return engine_.kernelsOnHost; }
  [[nodiscard]] double jobsOn(bool isDevice) const {
    return isDevice ? engine_.scheduler()->jobsOnDevice : engine_.scheduler()->jobsOnHost;
  }

  void configure(int hostThreshold, bool isTaping) {
    engine_.hostThreshold = hostThreshold;
    engine_.isTaping = isTaping;
  }

  std::uintptr_t run(int number, int length) {
    if (gpu_) gpu_->enterLate();
    const kernels::Call call = postedCall(length, engine_);
    const kernels::Kernel& kernel = kernels::registry().at(number);
    const kernels::Outputs outputs = engine_.run(kernel, call);
    const bool isAlias = (kernel.traits & kernels::Aliases) != 0 &&
                         outputs[0].node == engine_.tensorOf(call.handles()[0]).node;
    return isAlias ? postAlias(outputs[0]) : postReply(outputs, engine_);
  }

  void setCapturing(int kind) { engine_.setCapturing(static_cast<Capturing>(kind)); }

  void setTiming(bool isTiming) { engine_.isTiming = isTiming; }

  int makePlaceholder(int length) {
    const kernels::Call call = postedCall(length, engine_);
    return engine_.hold(placeholder(call.integers("shape"), call.dtype("dtype")));
  }

  std::unique_ptr<Capture> record(int length) {
    const kernels::Call call = postedCall(length, engine_);
    return std::make_unique<Capture>(
        engine_.record(call.inputs("parameters"), call.inputs("results")), engine_.capturing());
  }

  std::uintptr_t replay(const Capture& capture, int length) {
    const kernels::Call call = postedCall(length, engine_);
    return postReply(engine_.replay(capture.recording, capture.kind, call.inputs()), engine_);
  }

  /// A `length` of 0 says that the variables have not changed. See `Backup` for these three.
  bool startBackup(int length, bool isUrgent) {
    return backup_.start(length > 0 ? std::optional(postedVariables(length)) : std::nullopt,
                         isUrgent ? Timing::Blocking : Timing::Deferred);
  }

  [[nodiscard]] bool isCopying() const { return backup_.isCopying(); }

  void abandonBackup() { backup_.abandon(); }

  void finishBackup() {
    if (backup_.isCopying()) engine_.scheduler()->onDeviceUse();
    backup_.finish([&](Download& download, const Node& node) -> Elements {
      if (!staysOutside(node.size)) return download.take(node.size);
      const bool hasFloats = node.dtype == DType::Float32;
      const val array = val::global(hasFloats ? "Float32Array" : "Int32Array").new_(node.size);
      download.finish(arraySink(array, hasFloats));
      return std::make_shared<ArraySource>(array, node.dtype);
    });
  }

  /// Gives an object with a handle under the id of each variable that is to change.
  val restoreVariables(int length) {
    val handles = val::object();
    for (const auto& [id, value] : backup_.restore(postedVariables(length))) {
      handles.set(id, engine_.hold(value));
    }
    return handles;
  }

 private:
  [[nodiscard]] bool staysOutside(int length) const {
    return engine_.hasDevice() && length > engine_.scheduler()->options.thresholds.longestOnHeap;
  }

  Backup::Variables postedVariables(int length) {
    const kernels::Call call = postedCall(length, engine_);
    Backup::Variables variables;
    for (int place = 0; const int id : call.integers("ids")) {
      variables.emplace(id, call.inputs().at(place++));
    }
    return variables;
  }

  Gpu* gpu_;
  Engine engine_;
  Backup backup_{engine_};
};

std::unique_ptr<Session> openSession(Gpu* gpu, bool pauses) {
  return std::make_unique<Session>(gpu, pauses);
}

val usedParameters(const Capture& capture) {
  return val::array(capture.recording.usedParameters());
}

}  // namespace

EMSCRIPTEN_BINDINGS(session) {
  emscripten::class_<Reading>("Reading")
      .function("isPaused", &Reading::isPaused)
      .function("work", guarded<&Reading::work>)
      .function("isWaiting", &Reading::isWaiting)
      .function("start", guarded<&Reading::start>)
      .function("finish", guarded<&Reading::finish>);
  emscripten::class_<Capture>("Recording").function("usedParameters", &usedParameters);
  emscripten::class_<Session>("Session")
      .function("adopt", guarded<&Session::adopt>)
      .function("adoptStrings", guarded<&Session::adoptStrings>)
      .function("readStrings", guarded<&Session::readStrings>)
      .function("forgetStrings", guarded<&Session::forgetStrings>)
      .function("adoptTexture", guarded<&Session::adoptTexture>)
      .function("adoptPicture", guarded<&Session::adoptPicture>)
      .function("prefersHost", guarded<&Session::prefersHost>)
      .function("exportToFramebuffer", guarded<&Session::exportToFramebuffer>)
      .function("isLost", guarded<&Session::isLost>)
      .function("share", guarded<&Session::share>)
      .function("release", guarded<&Session::release>)
      .function("markVariable", guarded<&Session::markVariable>)
      .function("flush", guarded<&Session::flush>)
      .function("settleDropped", guarded<&Session::settleDropped>)
      .function("read", guarded<&Session::read>)
      .function("hasPaused", &Session::hasPaused)
      .function("work", guarded<&Session::work>)
      .function("kernelsOnHost", &Session::kernelsOnHost)
      .function("jobsOn", &Session::jobsOn)
      .function("configure", guarded<&Session::configure>)
      .function("run", guarded<&Session::run>)
      .function("setCapturing", guarded<&Session::setCapturing>)
      .function("setTiming", guarded<&Session::setTiming>)
      .function("startBackup", guarded<&Session::startBackup>)
      .function("isCopying", &Session::isCopying)
      .function("abandonBackup", &Session::abandonBackup)
      .function("finishBackup", guarded<&Session::finishBackup>)
      .function("restoreVariables", guarded<&Session::restoreVariables>)
      .function("makePlaceholder", guarded<&Session::makePlaceholder>)
      .function("record", guarded<&Session::record>)
      .function("replay", guarded<&Session::replay>);
  emscripten::function("openSession", guarded<&openSession>, emscripten::allow_raw_pointers());
}

}  // namespace texel::bindings
