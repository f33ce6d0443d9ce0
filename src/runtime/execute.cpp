#include "runtime/execute.h"

#include <algorithm>

#include "core/error.h"
#include "runtime/constants.h"

namespace texel::plan {
namespace {

class Execution {
 public:
  Execution(const Executable& plan, const Subgraph& subgraph, Device& device,
            StorageRef destination)
      : plan_(plan),
        graph_(subgraph),
        device_(device),
        destination_(std::move(destination)),
        storages_(plan.values.size()) {}

  void run(Observer* observer, bool stores) && {
    plan_.startLinking();
    for (int number = 0; number < std::ssize(plan_.dispatches); ++number) {
      run(number, observer, stores);
    }
    device_.submit();
  }

 private:
  void run(int number, Observer* observer, bool stores) {
    const Dispatch& dispatch = plan_.dispatches[number];
    bind(dispatch.shader);
    outputs_.clear();
    for (const int output : dispatch.outputs) {
      if (!storages_[output]) allocate(plan_.allocations[plan_.allocationOf[output]]);
      outputs_.push_back(storages_[output]);
      // The rows of a base are in place, and its texture is the one being drawn.
      const int base = plan_.values[output].base;
      if (base != none) std::ranges::replace(inputs_, storages_[base].get(), nullptr);
    }

    if (observer) observer->begin(plan_, dispatch, graph_);
    do {
      draw(dispatch);
    } while (observer && observer->end());

    for (const shader::Binding& sampler : dispatch.shader.samplers) retire(sampler.source, number);
    for (const int output : dispatch.outputs) {
      const Value& value = plan_.values[output];
      if (stores && value.kind == Value::Kind::Export &&
          plan_.lifetimes[output].lastWrite == number) {
        storeOnDevice(graph_[value.operation], storages_[output]);
      }
      retire(output, number);
    }
  }

  void allocate(const Allocation& allocation) {
    const Value& first = plan_.values[allocation.values[0]];
    StorageRef& storage = storages_[allocation.values[0]];
    if (first.base != none) {
      storage = storages_[first.base]->grownTo(first.layout);
    } else if (first.kind == Value::Kind::Export && graph_[first.operation].as<Export>()) {
      storage = destination_;
    } else {
      const std::span<const int> later = std::span(allocation.values).subspan(1);
      std::vector<Layout> others;
      for (const int value : later) others.push_back(plan_.values[value].stored());
      storage = device_.allocate(first.stored(), allocation.fit, others);
      for (const int value : later) {
        storages_[value] = storage->reusedFor(plan_.values[value].stored());
      }
    }
  }

  const Storage& storageOf(int index) {
    const Value& value = plan_.values[index];
    StorageRef& storage = storages_[index];
    if (storage) return *storage;
    storage = value.kind == Value::Kind::Constant ? upload(value, graph_, device_)
                                                  : graph_[value.operation].device();
    // An input may be spoiled by a refusal that comes to light while the plan runs.
    require(storage != nullptr, dataIsGone);
    return *storage;
  }

  void bind(const shader::Shader& shader) {
    uniforms_ = shader.uniforms;
    inputs_.clear();
    for (const shader::Binding sampler : shader.samplers) {
      const Storage& storage = storageOf(sampler.source);
      const int units = storage.width / storage.layout.widthUnit();
      uniforms_[sampler.uniform] = std::countr_zero(static_cast<unsigned>(units));
      uniforms_[sampler.uniform + 1] = units - 1;
      if (encodingOf(storage.layout.format).levels > 0) {
        const auto [nearestLevel, step, nearest] = storage.grid;
        std::ranges::copy(std::array{toWord(nearestLevel), toWord(step), toWord(nearest)},
                          uniforms_.begin() + gridUniform(sampler));
      }
      inputs_.push_back(&storage);
    }
    for (const auto [scalar, uniform] : shader.constants) {
      uniforms_[uniform] = graph_[scalar].firstWord();
    }
  }

  void draw(const Dispatch& dispatch) {
    uniforms_[shader::targetWidthUniform] = outputs_[0]->width;
    for (int layer = 0; layer < outputs_[0]->layout.layers; layer += dispatch.tile) {
      uniforms_[shader::firstLayerUniform] =
          dispatch.shader.uniforms[shader::firstLayerUniform] + layer;
      device_.draw({*dispatch.program, uniforms_, inputs_, outputs_, dispatch.rows, layer,
                    dispatch.tile, dispatch.fetches});
    }
  }

  void retire(int value, int number) {
    if (plan_.lifetimes[value].end() == number) storages_[value].reset();
  }

  const Executable& plan_;
  const Subgraph& graph_;
  Device& device_;
  StorageRef destination_;
  std::vector<StorageRef> storages_;  ///< Of each value, until its last use.
  std::vector<Word> uniforms_;
  std::vector<const Storage*> inputs_;
  std::vector<StorageRef> outputs_;
};

}  // namespace

void execute(const Executable& plan, const Subgraph& subgraph, Device& device,
             const StorageRef& destination, Observer* observer) {
  Execution(plan, subgraph, device, destination).run(observer, true);
}

void executeInVain(const Executable& plan, const Subgraph& subgraph, Device& device,
                   Observer* observer) {
  Execution(plan, subgraph, device, nullptr).run(observer, false);
}

bool uploadConstants(const Executable& plan, const Subgraph& subgraph, Device& device,
                     const IsTimeUp& isTimeUp) {
  bool hasUploaded = false;
  for (const Value& value : plan.values) {
    if (value.kind != Value::Kind::Constant) continue;
    Node& node = subgraph[value.operation];
    // One that is no leaf is an excerpt, which is uploaded when it is drawn from.
    if (!node.isLeaf() || !node.derivatives().uploads.empty()) continue;
    if (std::exchange(hasUploaded, true) && isTimeUp()) return false;
    upload(value, subgraph, device);
  }
  return true;
}

}  // namespace texel::plan
