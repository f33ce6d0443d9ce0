// Runs short programs of kernel calls on an engine with no device, and plans them for one. Whatever
// a call holds, it must end in a result, an Error or std::bad_alloc.
#include <cstdio>
#include <cstdlib>

#include "allocation_limit.h"
#include "mutator.h"
#include "passes/pipeline.h"

namespace texel::fuzz {
namespace {

using kernels::Call;
using kernels::Kernel;
using kernels::Outputs;

constexpr int mostCalls = 4;
constexpr int mostEntries = 16;

bool traces() { return std::getenv("TEXEL_FUZZ_TRACE") != nullptr; }

/// The engine as the kernels of `texel` see it; some of them record other graphs for a GPU.
class WithDevice final : public kernels::Runtime {
 public:
  explicit WithDevice(Engine& engine) : engine_(&engine) {}

  [[nodiscard]] const Tensor& tensorOf(int handle) const override {
    return engine_->tensorOf(handle);
  }
  const Buffer& toHost(const Tensor& tensor) override { return engine_->toHost(tensor); }
  [[nodiscard]] bool hasDevice() const override { return true; }
  [[nodiscard]] bool excusesPlaceholders() const override { return false; }
  bool uses(plan::Optimization optimization) override { return engine_->uses(optimization); }
  kernels::Strings& strings() override { return engine_->strings(); }
  [[nodiscard]] kernels::Replacer replacer() const override { return engine_->replacer(); }

 private:
  Engine* engine_;
};

/// Names, at exit, the kernels that no call got far into: finding nothing there proves little.
class BlindSpots {
 public:
  void count(const Kernel& kernel) { ++results_[&kernel - kernels::registry().data()]; }

  ~BlindSpots() {
    if (traces()) return;
    constexpr int enough = 20;
    std::fprintf(stderr, "Kernels with fewer than %d results that were not empty:", enough);
    for (std::size_t index = 0; index < results_.size(); ++index) {
      if (results_[index] >= enough) continue;
      std::fprintf(stderr, " %s (%d)", kernels::registry()[index].name, results_[index]);
    }
    std::fputc('\n', stderr);
  }

 private:
  std::vector<int> results_ = std::vector<int>(kernels::registry().size());
};

BlindSpots& blindSpots() {
  static BlindSpots instance;
  return instance;
}

bool hasStrings(const std::vector<Tensor>& tensors) {
  return std::ranges::count(tensors, DType::String, &Tensor::dtype) > 0;
}

std::string appendRewrite(std::string_view text, const kernels::Replacement& replacement) {
  return std::string(text) + replacement.rewrite;
}

class Script {
 public:
  explicit Script(FuzzedDataProvider& bytes) : bytes_(&bytes) {}

  void callKernel(const Kernel& kernel) {
    const bool defers = bytes_->ConsumeBool() && (kernel.traits & kernels::OnHost) == 0;
    const bool corrupts = bytes_->ConsumeIntegralInRange(0, 15) == 15;
    const Examples& examples = examplesByKernel()[kernel.name];
    Mutator mutator(*bytes_, examples, engine_, handles_);
    for (int entries = 0; entries < mostEntries; ++entries) {
      if (traces()) std::fprintf(stderr, "\n%s\n%s", kernel.name, mutator.description().c_str());
      std::vector<double> message = mutator.message();
      if (corrupts) mutator.corrupt(message);
      const std::optional<std::string> error = attempt(kernel, message, defers);
      if (!error || corrupts || !mutator.addMissing(*error)) break;
    }
  }

  /// Plans all deferred work for some device, and then does it with the host loops.
  void finish() {
    const plan::Options options{
        .limits = {.targets = bytes_->PickValueInArray({8, 4, 2, 1})},
        .profile =
            profiles()[bytes_->ConsumeIntegralInRange<std::size_t>(0, profiles().size() - 1)],
        .disabled = plan::Optimizations::named(bytes_->ConsumeBool() ? plan::allFusion : ""),
        .usesHalf = bytes_->ConsumeBool()};
    const Subgraph subgraph(deferred_, &Node::isLeaf);
    if (!std::ranges::all_of(deferred_, [](const NodeRef& node) { return node->isLeaf(); })) {
      const plan::Problem problem(subgraph, plan::needsOfTargets(subgraph), options);
      for (const plan::Pass& pass : makeProgram(problem).passes) generate(*pass.body);
    }
    engine_.flush(deferred_);
  }

 private:
  /// Gives the message of the call's error, if it has one.
  std::optional<std::string> attempt(const Kernel& kernel, std::span<const double> message,
                                     bool defers) {
    try {
      const Outputs outputs =
          defers ? record(kernel, message) : engine_.run(kernel, Call(message, engine_));
      for (const Tensor& output : outputs) keep(output);
      if (outputs.size() != 1 && (kernel.traits & kernels::ReturnsList) == 0) std::abort();
      if (!outputs.empty() && outputs[0].size() > 0) blindSpots().count(kernel);
      return std::nullopt;
    } catch (const Error& error) {
      if (traces()) std::fprintf(stderr, "Error: %s\n", error.what());
      return error.what();
    }
  }

  Outputs record(const Kernel& kernel, std::span<const double> message) {
    WithDevice runtime(engine_);
    const Call call(message, runtime);
    Outputs outputs = kernel.function(call);
    // Strings never reach a planner.
    if (hasStrings(call.inputs()) || hasStrings(outputs)) engine_.start(outputs);
    return outputs;
  }

  void keep(const Tensor& output) {
    forEachNode(output, [&](const NodeRef& node) {
      if (node->size != sizeOf(output.shape)) std::abort();
      if (output.dtype != DType::String) deferred_.push_back(node);
    });
    handles_.push_back(engine_.hold(output));
  }

  FuzzedDataProvider* bytes_;
  Engine engine_{nullptr, appendRewrite};
  std::vector<int> handles_;
  std::vector<NodeRef> deferred_;
};

void run(FuzzedDataProvider bytes) {
  const std::vector<Kernel>& registry = kernels::registry();
  examplesByKernel();  // Reading them takes more than the limit allows.
  const AllocationLimit limit;
  Script script(bytes);
  for (int calls = bytes.ConsumeIntegralInRange(1, mostCalls); calls > 0; --calls) {
    script.callKernel(registry[bytes.ConsumeIntegralInRange<std::size_t>(0, registry.size() - 1)]);
  }
  script.finish();
}

}  // namespace
}  // namespace texel::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    texel::fuzz::run({data, size});
  } catch (const texel::Error&) {    // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}
