#include "engine/program_queue.h"

#include <algorithm>
#include <cmath>

namespace texel {
namespace {

Format formatOf(const plan::Executable& plan, const plan::Dispatch& dispatch) {
  return plan.values[dispatch.outputs[0]].layout.format;
}

/// Draws one fragment of a dispatch, from and to textures of one texel. Loops keep their real
/// bounds.
void drawTrial(const plan::Executable& plan, const plan::Dispatch& dispatch, Device& device) {
  const auto texel = [&](int value, int layers) {
    return device.allocate({4 * layers, 4, layers, plan.values[value].layout.format}, Fit::Exact);
  };
  std::vector<StorageRef> owners;
  std::vector<const Storage*> inputs;
  for (const shader::Binding& sampler : dispatch.shader.samplers) {
    inputs.push_back(owners.emplace_back(texel(sampler.source, 1)).get());
  }
  std::vector<StorageRef> outputs;
  for (const int value : dispatch.outputs) outputs.push_back(texel(value, dispatch.tile));
  device.draw({*dispatch.program,
               dispatch.shader.uniforms,
               inputs,
               outputs,
               {0, dispatch.tile},
               0,
               dispatch.tile,
               1,
               true});
}

}  // namespace

void setReady(const plan::Executable& plan) {
  for (const plan::Dispatch& dispatch : plan.dispatches) {
    dispatch.program->setReadyFor(formatOf(plan, dispatch));
  }
}

bool ProgramQueue::add(const std::shared_ptr<const plan::Executable>& plan) {
  bool isWanting = false;
  for (const plan::Dispatch& dispatch : plan->dispatches) {
    const Format format = formatOf(*plan, dispatch);
    if (dispatch.program->isReadyFor(format)) continue;
    isWanting = true;
    const bool isQueued = std::ranges::any_of(entries_, [&](const Entry& entry) {
      return entry.dispatch->program == dispatch.program && entry.format == format;
    });
    if (!isQueued) entries_.push_back({plan, &dispatch, format, dispatch.cost.linkMicroseconds});
  }
  return isWanting;
}

void ProgramQueue::startLinking(double microseconds) {
  for (Entry& entry : entries_) {
    if (entry.stage != Stage::Queued) continue;
    entry.dispatch->program->startLinking();
    entry.stage = Stage::Linking;
    microseconds -= entry.microseconds;
    if (microseconds <= 0) return;
  }
}

void ProgramQueue::drawLinked(Device& device, double microseconds, bool waits) {
  // Any answer from the driver would wait for the draws before it, so all questions come first.
  for (Entry& entry : entries_) {
    GpuProgram& program = *entry.dispatch->program;
    if (entry.stage != Stage::Linking || !(waits || program.isLinked())) continue;
    entry.stage = Stage::Drawn;  // Should it throw, the real draw will say so again.
    program.awaitLinking();
    entry.stage = Stage::Linked;
  }
  for (Entry& entry : entries_) {
    if (entry.stage != Stage::Linked) continue;
    entry.stage = Stage::Drawn;
    if (entry.dispatch->program->isReadyFor(entry.format)) continue;
    drawTrial(*entry.plan, *entry.dispatch, device);
    microseconds -= entry.microseconds;
    if (microseconds <= 0) return;
  }
}

void ProgramQueue::advance(Device& device, double microseconds) {
  if (count() == 0) {
    for (const Entry& entry : std::exchange(entries_, {})) {
      entry.dispatch->program->setReadyFor(entry.format);
    }
    return;
  }
  // Links run ahead during the first frames, when nothing can be drawn. The draws have to catch up.
  const bool isBehind = std::ranges::count(entries_, Stage::Linked, &Entry::stage) > 0;
  drawLinked(device, isBehind ? 2 * microseconds : microseconds, false);
  startLinking(device.linksInParallel() ? INFINITY : microseconds);
}

void ProgramQueue::finish(Device& device) {
  startLinking(INFINITY);
  drawLinked(device, INFINITY, true);
  advance(device, 0);
}

int ProgramQueue::count() const {
  return static_cast<int>(std::ssize(entries_) -
                          std::ranges::count(entries_, Stage::Drawn, &Entry::stage));
}

double ProgramQueue::microseconds() const {
  double total = 0;
  for (const Entry& entry : entries_) total += entry.stage == Stage::Drawn ? 0 : entry.microseconds;
  return total;
}

}  // namespace texel
