#include <algorithm>
#include <climits>
#include <functional>
#include <set>

#include "core/text.h"
#include "passes/steps.h"
#include "shader/lower.h"

namespace texel::plan {
namespace {

using shader::Algorithm;
using shader::Schedule;
using shader::Stages;

/// Winograd's passes hold eight times the image between them, and its filter is never compact. For
/// that it has to save more than the estimates are likely to be off by.
constexpr float winogradMargin = 1.2F;

/// A primitive with its type hidden.
struct Menu {
  shader::Schedules schedules = {Schedule{}};
  std::function<Stages(const Schedule&)> build;
};

Menu menuOf(const Primitive& primitive, const shader::Context& context) {
  return std::visit(
      [&](const auto& kind) -> Menu {
        if constexpr (requires { shader::schedules(kind, context); }) {
          return {shader::schedules(kind, context),
                  [&](const Schedule& schedule) { return shader::build(kind, schedule, context); }};
        } else if constexpr (requires { shader::build(kind, context); }) {
          return {.build = [&](const Schedule&) { return shader::build(kind, context); }};
        } else {
          return {};
        }
      },
      primitive);
}

/// Such as "MatMul 197x192 192x768 to 197x768". Tunings are stored by it, so it must not change.
std::string describeWork(const Problem& problem, int index) {
  const Operation& node = problem[index];
  std::string work = nameOf(node.primitive);
  const auto addSize = [&](const Operation& value) {
    append(work, " ", ceilDivide(value.size, value.rowLength), "x", value.rowLength);
  };
  for (const int input : problem.inputs(index)) addSize(problem[input]);
  work += " to";
  addSize(node);
  const Window* window = nullptr;
  if (const auto* convolution = node.as<Convolution>()) window = &convolution->window;
  if (const auto* depthwise = node.as<Depthwise>()) window = &depthwise->window;
  if (const auto* pool = node.as<Pool>()) window = &pool->window;
  if (window) {
    append(work, " width ", window->x.input, " taps ", window->y.taps, "x", window->x.taps,
           " dilation ", window->x.dilation);
  } else if (const auto* product = node.as<MatMul>()) {
    append(work, product->transposeA ? " transposeA" : "",
           product->transposeB ? " transposeB" : "");
  }
  return work;
}

/// The place of the schedule that is likeliest to have the programs of `model`; none if no schedule
/// has its algorithm and tile.
int mostLike(const Schedule& model, const shader::Schedules& schedules) {
  const auto distance = [&](const Schedule& other) {
    if (other.algorithm != model.algorithm || other.tile != model.tile) return INT_MAX;
    constexpr int anotherProgram = 1 << 16;
    const bool isAlike = other.unroll == model.unroll && (other.parts > 1) == (model.parts > 1);
    return std::abs(other.parts - model.parts) + (isAlike ? 0 : anotherProgram);
  };
  const auto nearest = std::ranges::min_element(schedules, {}, distance);
  return distance(*nearest) == INT_MAX ? none : static_cast<int>(nearest - schedules.begin());
}

class Chooser {
 public:
  explicit Chooser(Program& program)
      : program_(program),
        problem_(program.problem),
        options_(program.options()),
        isComputedWith_(problem_.size()) {
    for (int node = 0; node < problem_.size(); ++node) {
      if (!problem_[node].as<Elementwise>()) continue;
      for (const int input : problem_.inputs(node)) isComputedWith_[input] = true;
    }
  }

  void choose(int node) {
    const shader::Context context = contextOf(node);
    Menu menu = menuOf(problem_[node].primitive, context);
    const bool isResize = problem_[node].as<Resize>() != nullptr;
    if (isResize && !options_.allows(Optimization::Upsampling)) menu.schedules = {Schedule{}};
    Treatment& treatment = program_.treatments[node];
    Schedule& schedule = program_.decisions[node].schedule;
    schedule = menu.schedules[menu.schedules.size() == 1 ? 0 : rank(node, menu)];
    treatment.stages = menu.build(schedule);
    for (const shader::Stage& stage : treatment.stages) programs_.insert(structureOf(stage));
    if (schedule.algorithm == Algorithm::Winograd) program_.applied.add(Optimization::Winograd);
    if (isResize && schedule.tile > 1) program_.applied.add(Optimization::Upsampling);
  }

 private:
  [[nodiscard]] shader::Context contextOf(int index) const {
    const auto valueOf = [&](int node) {
      return shader::Value{problem_[node].dtype, problem_[node].size, problem_[node].rowLength};
    };
    shader::Context context{options_.limits, options_.profile, {}, valueOf(index)};
    for (const int input : problem_.inputs(index)) context.inputs.push_back(valueOf(input));
    if (problem_[index].as<Convolution>() && options_.allows(Optimization::Winograd)) {
      const int weights = problem_.hostWeightsOf(index);
      context.inputs[1].isConstant =
          weights != none && !isComputedWith_[weights] && !options_.isTraining;
    }
    return context;
  }

  /// Gives an anchor its ranking, and the place of the schedule that it is to have.
  int rank(int node, const Menu& menu) {
    Ranking ranking{describeWork(problem_, node), {}};
    std::vector<Ranking::Entry>& entries = ranking.entries;
    std::vector<std::pair<bool, float>> prices;  // Any time is better than spilling.
    for (const Schedule& schedule : menu.schedules) {
      float microseconds = 0;
      float links = 0;
      bool spills = false;
      for (const shader::Stage& stage : menu.build(schedule)) {
        const shader::Cost cost = shader::costOf(stage, options_.profile);
        microseconds += cost.microseconds;
        spills = spills || stage.work.registers > options_.profile.mostRegisters;
        if (!options_.allows(Optimization::SharedPrograms)) continue;
        if (programs_.contains(structureOf(stage))) {
          program_.applied.add(Optimization::SharedPrograms);
        } else {
          links += cost.linkShare();
        }
      }
      entries.push_back({nameOf(schedule), microseconds});
      const float margin = schedule.algorithm == Algorithm::Winograd ? winogradMargin : 1;
      prices.emplace_back(spills, microseconds * margin + links);
    }
    int chosen = tunedPlaceIn(ranking);
    if (chosen == none && program_.precedent) {
      chosen = mostLike(program_.decisions[node].schedule, menu.schedules);
    }
    if (chosen == none) {
      chosen = static_cast<int>(std::ranges::min_element(prices) - prices.begin());
    }
    std::swap(entries[0], entries[chosen]);
    std::ranges::stable_sort(std::span(entries).subspan(1), {}, &Ranking::Entry::microseconds);
    program_.treatments[node].ranking = std::make_shared<const Ranking>(std::move(ranking));
    return chosen;
  }

  [[nodiscard]] int tunedPlaceIn(const Ranking& ranking) const {
    if (!options_.tuning) return none;
    const auto pick = std::ranges::find(*options_.tuning, ranking.work, &Pick::work);
    if (pick == options_.tuning->end()) return none;
    const auto entry =
        std::ranges::find(ranking.entries, pick->schedule, &Ranking::Entry::schedule);
    return entry == ranking.entries.end() ? none
                                          : static_cast<int>(entry - ranking.entries.begin());
  }

  Program& program_;
  const Problem& problem_;
  const Options& options_;
  std::vector<bool> isComputedWith_;  ///< As a weight is by the optimizer that replaces it.
  std::set<std::string>
      programs_;  ///< The structures of the stages so far, which cost no further link.
};

}  // namespace

void chooseSchedules(Program& program) {
  Chooser chooser(program);
  for (int node = 0; node < program.problem.size(); ++node) {
    if (program.problem[node].isAnchor()) chooser.choose(node);
  }
}

}  // namespace texel::plan
