#include "engine/program_queue.h"

#include <algorithm>
#include <cmath>

namespace texel {
namespace {

Format formatOf(const plan::Plan& plan, const plan::Step& step) {
  return plan.slots[step.outputs[0]].layout.format;
}

/// Draws one fragment of a step, from and to textures of one texel. Loops keep their real bounds.
void drawTrial(const plan::Plan& plan, const plan::Step& step, Device& device) {
  const auto texel = [&](int slot, int layers) {
    return device.allocate({4 * layers, 4, layers, plan.slots[slot].layout.format}, Fit::Exact);
  };
  std::vector<StorageRef> owners;
  std::vector<const Storage*> inputs;
  for (const shader::Binding& sampler : step.shader.samplers) {
    inputs.push_back(owners.emplace_back(texel(sampler.source, 1)).get());
  }
  std::vector<StorageRef> outputs;
  for (const int slot : step.outputs) outputs.push_back(texel(slot, step.tile));
  device.draw({*step.program, step.shader.uniforms, inputs, outputs, 0, step.tile, 1, true});
}

}  // namespace

void setReady(const plan::Plan& plan) {
  for (const plan::Step& step : plan.steps) step.program->setReadyFor(formatOf(plan, step));
}

bool ProgramQueue::add(const std::shared_ptr<const plan::Plan>& plan) {
  bool isWanting = false;
  for (const plan::Step& step : plan->steps) {
    const Format format = formatOf(*plan, step);
    if (step.program->isReadyFor(format)) continue;
    isWanting = true;
    const bool isQueued = std::ranges::any_of(entries_, [&](const Entry& entry) {
      return entry.step->program == step.program && entry.format == format;
    });
    if (!isQueued) entries_.push_back({plan, &step, format, step.cost.linkMicroseconds});
  }
  return isWanting;
}

void ProgramQueue::startLinking(double microseconds) {
  for (Entry& entry : entries_) {
    if (entry.stage != Stage::Queued) continue;
    entry.step->program->startLinking();
    entry.stage = Stage::Linking;
    microseconds -= entry.microseconds;
    if (microseconds <= 0) return;
  }
}

void ProgramQueue::drawLinked(Device& device, double microseconds, bool waits) {
  // Any answer from the driver would wait for the draws before it, so all questions come first.
  for (Entry& entry : entries_) {
    Program& program = *entry.step->program;
    if (entry.stage != Stage::Linking || !(waits || program.isLinked())) continue;
    entry.stage = Stage::Drawn;  // Should it throw, the real draw will say so again.
    program.awaitLinking();
    entry.stage = Stage::Linked;
  }
  for (Entry& entry : entries_) {
    if (entry.stage != Stage::Linked) continue;
    entry.stage = Stage::Drawn;
    if (entry.step->program->isReadyFor(entry.format)) continue;
    drawTrial(*entry.plan, *entry.step, device);
    microseconds -= entry.microseconds;
    if (microseconds <= 0) return;
  }
}

void ProgramQueue::advance(Device& device, double microseconds) {
  if (count() == 0) {
    for (const Entry& entry : std::exchange(entries_, {})) {
      entry.step->program->setReadyFor(entry.format);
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
