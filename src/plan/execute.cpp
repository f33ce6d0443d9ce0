#include "plan/execute.h"

#include <algorithm>

#include "core/text.h"
#include "host/view_source.h"

namespace texel::plan {
namespace {

void uploadThrough(View view, const Node& node, const Storage& storage, Device& device) {
  if (!node.external) return device.upload(storage, host::ViewSource(view, node.host.as()));
  // One batch of a data set must not bring all of it onto the heap.
  int first = view.offset;
  int last = view.offset;
  for (const Axis& axis : view.axes) {
    first += std::min(axis.low * axis.stride, (axis.high - 1) * axis.stride);
    last += std::max(axis.low * axis.stride, (axis.high - 1) * axis.stride);
  }
  const Buffer part(last - first + 1);
  node.external->read(first, part.as());
  view.offset -= first;
  device.upload(storage, host::ViewSource(view, part.as()));
}

StorageRef uploaded(Node& node, const Slot& slot, Device& device) {
  std::vector<Upload>& uploads = node.uploads;
  std::erase_if(uploads, [](const Upload& upload) { return upload.storage->isLost(); });
  std::string recipe;
  if (slot.view) {
    append(recipe, slot.view->offset, " ", slot.view->fill);
    for (const auto [extent, stride, low, high] : slot.view->axes) {
      append(recipe, Shape{extent, stride, low, high});
    }
  }
  for (const auto& [known, storage] : uploads) {
    if (storage->layout == slot.layout && known == recipe) return storage;
  }
  StorageRef storage = device.allocate(slot.layout, Fit::Close);
  if (slot.view) {
    uploadThrough(*slot.view, node, *storage, device);
  } else {
    device.upload(*storage, node.external ? *node.external : static_cast<Source&>(node.host));
  }

  // Ever new slices of one data set must not pile up, but the parts of one filter all stay.
  std::int64_t bytes = 0;
  for (const Upload& upload : uploads) bytes += upload.storage->layout.bytes();
  constexpr std::int64_t bytesPerElement = 8 * sizeof(Word);
  if (bytes > bytesPerElement * std::max(node.size, 1024)) uploads.erase(uploads.begin());
  return uploads.emplace_back(Upload{recipe, std::move(storage)}).storage;
}

class Execution {
 public:
  Execution(const Plan& plan, const Subgraph& subgraph, Device& device)
      : plan_(plan), graph_(subgraph), device_(device), scratch_(plan.slots.size()) {}

  void run(const Step& step, int number, Observer* observer) {
    bind(step.shader);
    outputs_.clear();
    for (const int slot : step.outputs) {
      outputs_.push_back(outputFor(plan_.slots[slot], step.outputs.size() > 1));
    }

    if (observer) observer->beginStep(plan_, step, graph_);
    uniforms_[shader::targetWidthUniform] = outputs_[0]->width;
    for (int layer = 0; layer < outputs_[0]->layout.layers; layer += step.tile) {
      uniforms_[shader::firstLayerUniform] = layer;
      device_.draw({*step.program, uniforms_, inputs_, outputs_, layer, step.tile, step.fetches});
    }
    if (observer) observer->endStep();

    for (const shader::Binding& sampler : step.shader.samplers) {
      if (plan_.slots[sampler.source].lastUse == number) scratch_[sampler.source].reset();
    }
    for (std::size_t i = 0; i < outputs_.size(); ++i) keep(step.outputs[i], std::move(outputs_[i]));
  }

 private:
  StorageRef outputFor(const Slot& slot, bool hasSiblings) {
    const Node* node = slot.kind == Slot::Kind::Result ? &graph_[slot.node] : nullptr;
    if (node && node->result) return node->result;
    if (hasSiblings) return device_.allocate(slot.layout, Fit::Exact);
    const bool lasts = node && (node->handles > 0 || graph_.isTarget(slot.node));
    return device_.allocate(slot.layout, lasts ? Fit::Close : Fit::Loose);
  }

  void keep(int index, StorageRef output) {
    const Slot& slot = plan_.slots[index];
    if (slot.kind != Slot::Kind::Result) {
      scratch_[index] = std::move(output);
      return;
    }
    graph_[slot.node].result = std::move(output);
    graph_[slot.node].becomeLeaf();
  }

  const Storage& storageOf(int index) {
    const Slot& slot = plan_.slots[index];
    if (slot.kind == Slot::Kind::Result) return *graph_[slot.node].result;
    if (!scratch_[index]) scratch_[index] = uploaded(graph_[slot.node], slot, device_);
    return *scratch_[index];
  }

  void bind(const shader::Shader& shader) {
    uniforms_ = shader.uniforms;
    inputs_.clear();
    for (const auto [slot, uniform] : shader.samplers) {
      const Storage& storage = storageOf(slot);
      const int units = storage.width / storage.layout.widthUnit();
      uniforms_[uniform] = std::countr_zero(static_cast<unsigned>(units));
      uniforms_[uniform + 1] = units - 1;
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
