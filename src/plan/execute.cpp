#include "plan/execute.h"

#include <algorithm>

#include "plan/uploads.h"

namespace texel::plan {
namespace {

/// The lines of a texture that hold those rows.
shader::Rows linesOf(shader::Rows rows, const Storage& storage) {
  const int rowsOnLine = storage.width / storage.layout.texelsPerRow() * storage.layout.layers;
  return {rows.first / rowsOnLine, ceilDivide(rows.end, rowsOnLine)};
}

class Execution {
 public:
  Execution(const Plan& plan, const Subgraph& subgraph, Device& device)
      : plan_(plan),
        graph_(subgraph),
        device_(device),
        scratch_(plan.slots.size()),
        rooms_(plan.slots.size()) {}

  void run(const Step& step, int number, Observer* observer) {
    bind(step.shader);
    shader::Rows lines{growInPlace(step), INT_MAX};
    if (lines.first == 0) {
      outputs_.clear();
      for (const int slot : step.outputs) {
        outputs_.push_back(scratch_[slot] ? scratch_[slot]
                                          : outputFor(plan_.slots[slot], step.outputs.size() > 1));
      }
    }
    if (step.rows) lines = linesOf(*step.rows, *outputs_[0]);

    if (observer) observer->beginStep(plan_, step, graph_);
    uniforms_[shader::targetWidthUniform] = outputs_[0]->width;
    do {
      for (int layer = 0; layer < outputs_[0]->layout.layers; layer += step.tile) {
        uniforms_[shader::firstLayerUniform] =
            step.shader.uniforms[shader::firstLayerUniform] + layer;
        device_.draw({*step.program, uniforms_, inputs_, outputs_, layer, step.tile, step.fetches,
                      false, lines.first, lines.end});
      }
    } while (observer && observer->endStep());

    for (const shader::Binding& sampler : step.shader.samplers) {
      if (plan_.slots[sampler.source].lastUse == number) scratch_[sampler.source].reset();
    }
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      keep(step.outputs[i], std::move(outputs_[i]), number);
    }
  }

 private:
  /// Puts all outputs in the textures of their bases, if they can be. Gives the lines that are then
  /// in place, or 0.
  int growInPlace(const Step& step) {
    outputs_.clear();
    std::vector<const Storage*> bases;
    for (const int output : step.outputs) {
      const Slot& slot = plan_.slots[output];
      if (slot.base == none) return 0;
      Storage& base = storageOf(slot.base);
      if (!outputs_.emplace_back(base.grownTo(slot.layout, inputs_))) return 0;
      bases.push_back(&base);
    }
    for (const Storage* base : bases) std::ranges::replace(inputs_, base, nullptr);
    return bases[0]->layout.rows();
  }

  StorageRef outputFor(const Slot& slot, bool hasSiblings) {
    const Node* node = slot.kind == Slot::Kind::Result ? &graph_[slot.node] : nullptr;
    if (node && node->result) return node->result;
    if (slot.grows) return device_.allocate(slot.layout, Fit::Roomy);
    if (hasSiblings) return device_.allocate(slot.layout, Fit::Exact);
    const bool lasts = node && (node->handles > 0 || graph_.isTarget(slot.node));
    if (StorageRef storage = lasts ? nullptr : moveIntoRoom(slot)) return storage;
    return device_.allocate(slot.layout, lasts ? Fit::Close : Fit::Loose);
  }

  StorageRef moveIntoRoom(const Slot& slot) {
    if (slot.room == none) return nullptr;
    StorageRef& room = rooms_[slot.room];
    if (!room) room = device_.allocate(plan_.slots[slot.room].layout, Fit::Close);
    // A plan cannot tell whether some recipe outside it holds on to the last tenant.
    StorageRef storage = room.use_count() == 1 ? room->reusedFor(slot.layout) : nullptr;
    if (slot.isLastInRoom) room.reset();
    return storage;
  }

  void keep(int index, StorageRef output, int step) {
    const Slot& slot = plan_.slots[index];
    if (slot.kind != Slot::Kind::Result || step < slot.lastWrite) {
      scratch_[index] = std::move(output);
      return;
    }
    scratch_[index].reset();
    graph_[slot.node].result = std::move(output);
    graph_[slot.node].becomeLeaf();
  }

  Storage& storageOf(int index) {
    const Slot& slot = plan_.slots[index];
    if (slot.kind == Slot::Kind::Result) return *graph_[slot.node].result;
    if (!scratch_[index]) scratch_[index] = uploaded(slot, graph_, device_);
    return *scratch_[index];
  }

  void bind(const shader::Shader& shader) {
    uniforms_ = shader.uniforms;
    inputs_.clear();
    for (const shader::Binding sampler : shader.samplers) {
      const auto [slot, uniform] = sampler;
      const Storage& storage = storageOf(slot);
      const int units = storage.width / storage.layout.widthUnit();
      uniforms_[uniform] = std::countr_zero(static_cast<unsigned>(units));
      uniforms_[uniform + 1] = units - 1;
      if (encodingOf(storage.layout.format).levels > 0) {
        const auto [nearestLevel, step, nearest] = storage.grid;
        std::ranges::copy(std::array{toWord(nearestLevel), toWord(step), toWord(nearest)},
                          uniforms_.begin() + gridUniform(sampler));
      }
      inputs_.push_back(&storage);
    }
    for (const auto [node, uniform] : shader.constants) {
      uniforms_[uniform] = graph_[node].host.as()[0];
    }
  }

  const Plan& plan_;
  const Subgraph& graph_;
  Device& device_;
  std::vector<StorageRef> scratch_;  ///< By slot; uploads too are held until their last use.
  std::vector<StorageRef> rooms_;
  std::vector<Word> uniforms_;
  std::vector<const Storage*> inputs_;
  std::vector<StorageRef> outputs_;
};

}  // namespace

void execute(const Plan& plan, const Subgraph& subgraph, Device& device, Observer* observer) {
  // Asking for any program's status waits for the compiler, so all are submitted first.
  for (const Step& step : plan.steps) step.program->startLinking();
  Execution execution(plan, subgraph, device);
  int number = 0;
  for (const Step& step : plan.steps) execution.run(step, number++, observer);
  device.submit();
}

}  // namespace texel::plan
