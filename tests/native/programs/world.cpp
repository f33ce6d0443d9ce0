#include "programs/world.h"

#include "graph/movement.h"
#include "support.h"

namespace texel::test {
namespace {

const Function* currentFunction = nullptr;

kernels::Outputs callCurrentFunction(const kernels::Call& call) {
  return {(*currentFunction)(call.inputs())};
}

/// None for half of the seeds. The others take each in turn, and then all.
std::string disabledFor(unsigned seed) {
  const std::size_t turn = seed / 2 % (plan::optimizationNames.size() + 1);
  if (seed % 2 == 0) return "";
  return turn < plan::optimizationNames.size() ? plan::optimizationNames[turn] : "all";
}

void addEntry(std::vector<double>& message, const char* name, kernels::Call::Kind kind,
              const std::vector<int>& values) {
  message.insert(message.end(), {1.0 * static_cast<std::int32_t>(kernels::Key::hashOf(name)),
                                 1.0 * static_cast<int>(kind), static_cast<double>(values.size())});
  message.insert(message.end(), values.begin(), values.end());
}

}  // namespace

World::World(unsigned seed) : random(seed) {
  plan::Options& options = scheduler->options;
  options.profile = profiles()[below(profiles().size())];
  options.profile.busyFragments = pick({4, 16, options.profile.busyFragments});
  // Cheap links and draws bring out the schedules and regions of large work.
  options.profile.linkTime = pick({1.F, 300.F, options.profile.linkTime});
  options.profile.linkTimePerInstruction = pick({0.F, options.profile.linkTimePerInstruction});
  options.profile.instructionRate /= pick({1.F, 1000.F});
  options.disabled = plan::Optimizations::named(disabledFor(seed));
  options.usesHalf = below(4) == 0;
  options.thresholds = {.longestOnHeap = pick({8, 100}),
                        .elementsOnHeap = pick({2000, 1 << 24}),
                        .fewestHalves = 16,
                        .memoryWeight = pick({1, 1 << 20}),
                        .hostWeight = pick({1, 300, 100000}),
                        .deferredNodes = pick({30, 8192, 8192}),
                        .waitingJobs = pick({2, 32}),
                        .pinnedBytes = pick({1, 8 << 20}),
                        .sliceMicroseconds = pick({0, 3000})};
  log.limits = {.textureSize = pick({128, 2048}), .targets = pick({1, 2, 4, 8, 8})};
  scheduler->observer = &oracle;
  scheduler->keepsHostCopies = below(6) > 0;
  scheduler->setStartsOnHost(below(3) > 0);
  scheduler->prefersGpu = below(2) == 0;
  if (!scheduler->prefersGpu && below(2) == 0) {
    // Small work counts as heavy, and stays on the host until its programs are ready.
    options.thresholds.hostWeight = 1000;
    options.profile.linkTime = 1e6;
  }
  scheduler->now = [clock = 0.0, tick = pick({1e3, 1e6})]() mutable { return clock += tick; };
  engine.pauses = true;
  engine.hostThreshold = pick({0, 20, 200});
  plain.hostThreshold = maxElements;
  replaceDevice();
  note("// ", options.profile.name, ", ", log.limits.targets, " targets, off: ", disabledFor(seed));
}

void World::replaceDevice() {
  auto next = std::make_unique<RecordingDevice>(log);
  device = next.get();
  scheduler->setDevice(std::move(next));
}

Twin World::adopt(const Tensor& tensor, const Tensor& plainTensor) {
  return {names_++, engine.hold(tensor), plain.hold(plainTensor), tensor.shape};
}

Twin World::write(const Shape& shape, const std::function<float(int)>& valueAt) {
  std::vector<float> values(sizeOf(shape));
  for (int i = 0; float& value : values) value = valueAt(i++);
  const bool isLarge = std::ssize(values) > scheduler->options.thresholds.longestOnHeap;
  Twin twin = adopt(isLarge ? outside(floats(values, shape)) : floats(values, shape),
                    floats(values, shape));
  twin.mustSurvive = scheduler->keepsHostCopies || !isLarge;
  note("t", twin.name, " = tensor(", shape, ")");
  return twin;
}

Twin World::writePicture(int rows) {
  std::vector<int> bytes(static_cast<std::size_t>(rows) * 4);
  for (int& byte : bytes) byte = below(256);
  const Tensor picture = outside(integers(bytes, {rows, 4}));
  const Layout layout{picture.size(), 4, 1, Format::Unorm8};
  if (scheduler->isStarting()) {
    expectOnDevice(*picture.node, layout);
  } else {
    const StorageRef storage = scheduler->device().allocate(layout, Fit::Close);
    device->upload(*storage, *picture.node->host());
    storeOnDevice(*picture.node, storage);
    dropHostCopy(*picture.node);
  }
  const Twin twin = adopt(picture, integers(bytes, {rows, 4}));
  note("t", twin.name, " = picture(", twin.shape, ")");
  return twin;
}

Twin World::call(const char* name, const std::vector<Twin>& inputs, const Function& function) {
  currentFunction = &function;
  return run({name, callCurrentFunction}, inputs, std::vector<const char*>(inputs.size(), "x"));
}

Twin World::call(const char* name, const std::vector<Twin>& inputs,
                 const std::vector<const char*>& names) {
  const auto isCalled = [&](const kernels::Kernel& kernel) {
    return kernel.name == std::string_view(name);
  };
  return run(*std::ranges::find_if(kernels::registry(), isCalled), inputs, names);
}

Twin World::run(const kernels::Kernel& kernel, const std::vector<Twin>& inputs,
                const std::vector<const char*>& names) {
  const auto runOn = [&](Engine& where, int Twin::* handle) {
    std::vector<double> message;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const int dtype = static_cast<int>(where.tensorOf(inputs[i].*handle).dtype);
      addEntry(message, names[i], kernels::Call::Kind::Tensor,
               joinShapes({inputs[i].*handle, dtype}, inputs[i].shape));
    }
    for (const auto& [name, value] :
         {std::pair{"varianceEpsilon", 0}, {"strides", 1}, {"dilations", 1}, {"pad", 0}}) {
      addEntry(message, name, kernels::Call::Kind::Number, {value});
    }
    return where.run(kernel, kernels::Call(message, where)).at(0);
  };
  std::string arguments;
  for (const Twin& input : inputs) append(arguments, arguments.empty() ? "t" : ", t", input.name);
  note("t", names_, " = ", kernel.name, "(", arguments, ")");
  const Tensor result = runOn(engine, &Twin::handle);
  return adopt(result, runOn(plain, &Twin::plainHandle));
}

void World::dispose(const Twin& twin) {
  note("dispose(t", twin.name, ")");
  engine.release(twin.handle);
  plain.release(twin.plainHandle);
}

Twin World::reshaped(Twin twin, Shape shape) {
  twin.shape = std::move(shape);
  return twin;
}

Tensor World::tensorOf(const Twin& twin) const {
  return reshape(engine.tensorOf(twin.handle), twin.shape);
}
Tensor World::plainOf(const Twin& twin) const {
  return reshape(plain.tensorOf(twin.plainHandle), twin.shape);
}

bool World::attempt(const std::function<void()>& action, bool mustSurvive) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    const std::string_view message = error.what();
    const bool isLoss =
        losses > 0 && !mustSurvive && message.find("context was lost") != std::string_view::npos;
    expect(isLoss || message == "the draw was refused", text("it threw: ", message));
    return false;
  }
}

void World::expect(bool holds, const std::string& fault) {
  if (!holds) log.faults.push_back(fault);
}

void World::expectEqual(const Source& actual, const Tensor& expected, const std::string& what) {
  const Tensor read = constant(copyOf(actual, expected.size()), expected.shape, expected.dtype);
  expect(valuesOf(read) == valuesOf(expected), text(what, " has wrong values"));
}

}  // namespace texel::test
