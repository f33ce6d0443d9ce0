#include <algorithm>
#include <climits>
#include <functional>

#include "core/text.h"
#include "passes/selection.h"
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
        isComputedWith_(problem_.size()),
        leastTimes_(problem_.size()) {
    for (int node = 0; node < problem_.size(); ++node) {
      if (!problem_[node].as<Elementwise>()) continue;
      for (const int input : problem_.inputs(node)) isComputedWith_[input] = true;
    }
  }

  void run() && {
    for (int node = 0; node < problem_.size(); ++node) {
      if (problem_[node].isAnchor()) list(node);
    }
    if (options_.allows(Optimization::SharedPrograms) && selection_.sharePrograms()) {
      program_.applied.add(Optimization::SharedPrograms);
    }
    for (std::size_t i = 0; i < listed_.size(); ++i) build(listed_[i], selection_.chosen(i));
  }

 private:
  /// A node with several schedules, which are the options of one question in `selection_`.
  struct Listed {
    int node;
    shader::Schedules schedules;
    Ranking ranking;
  };

  /// The depthwise convolution that gives a node for one use alone, by way of elementwise work.
  [[nodiscard]] int depthwiseBefore(int node) const {
    constexpr int longestEpilogue = 8;
    for (int step = 0; step < longestEpilogue; ++step) {
      if (problem_[node].mustBeStored() || problem_[node].uses > 1) break;
      if (problem_[node].as<Depthwise>()) return node;
      if (!problem_[node].as<Elementwise>()) break;
      node = problem_.inputs(node)[0];
    }
    return none;
  }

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
    } else if (problem_[index].as<MatMul>() && options_.allows(Optimization::Separable)) {
      context.inputs[0].isDepthwise = depthwiseBefore(problem_.inputs(index)[0]) != none;
    }
    return context;
  }

  /// A depthwise convolution as one that its reader can call.
  [[nodiscard]] Stages inlinableDepthwise(int node) const {
    const shader::Context context = contextOf(node);
    const Menu menu = menuOf(problem_[node].primitive, context);
    return menu.build(*std::ranges::find(menu.schedules, 1, &Schedule::tile));
  }

  Selection::Option rate(int node, const Schedule& schedule, Stages stages) {
    Selection::Option option;
    if (schedule.algorithm == Algorithm::Separable) {
      const int depthwise = depthwiseBefore(problem_.inputs(node)[0]);
      stages[0].work.add(inlinableDepthwise(depthwise)[0].work, stages[0].operands[0].reads, 1);
      option.microseconds -= leastTimes_[depthwise];
    }
    for (const shader::Stage& stage : stages) {
      const shader::Cost cost = shader::costOf(stage, options_.profile);
      option.microseconds += cost.microseconds;
      option.programs.push_back(selection_.program(shader::structureOf(stage), cost.linkShare()));
    }
    return option;
  }

  [[nodiscard]] std::string_view tunedSchedule(const std::string& work) const {
    if (!options_.tuning) return {};
    const auto pick = std::ranges::find(*options_.tuning, work, &Pick::work);
    return pick == options_.tuning->end() ? std::string_view{} : pick->schedule;
  }

  void list(int node) {
    const shader::Context context = contextOf(node);
    const Menu menu = menuOf(problem_[node].primitive, context);
    if (menu.schedules.size() == 1) {
      program_.treatments[node].stages = menu.build(menu.schedules[0]);
      program_.decisions[node].schedule = menu.schedules[0];
      return;
    }
    Ranking ranking{describeWork(problem_, node), {}};
    const std::string_view tuned = tunedSchedule(ranking.work);
    std::vector<Selection::Option> options;
    const Decisions* precedent = program_.precedent;
    int fixed = precedent ? mostLike((*precedent)[node].schedule, menu.schedules) : none;
    for (const Schedule& schedule : menu.schedules) {
      if (nameOf(schedule) == tuned) fixed = static_cast<int>(options.size());
      options.push_back(rate(node, schedule, menu.build(schedule)));
      ranking.entries.push_back({nameOf(schedule), options.back().microseconds});
      if (schedule.algorithm == Algorithm::Winograd) options.back().microseconds *= winogradMargin;
    }
    leastTimes_[node] =
        std::ranges::min(options, {}, &Selection::Option::microseconds).microseconds;
    selection_.ask(std::move(options), fixed);
    listed_.push_back({node, menu.schedules, std::move(ranking)});
  }

  void build(Listed& listed, int chosen) {
    auto& [node, schedules, ranking] = listed;
    std::vector<Ranking::Entry>& entries = ranking.entries;
    std::swap(entries[0], entries[chosen]);
    std::ranges::stable_sort(std::span(entries).subspan(1), {}, &Ranking::Entry::microseconds);
    const shader::Context context = contextOf(node);
    const Schedule& schedule = program_.decisions[node].schedule = schedules[chosen];
    program_.treatments[node] = {menuOf(problem_[node].primitive, context).build(schedule),
                                 std::make_shared<const Ranking>(std::move(ranking))};
    if (schedule.algorithm == Algorithm::Winograd) program_.applied.add(Optimization::Winograd);
    if (schedule.algorithm == Algorithm::Separable) {
      const int depthwise = depthwiseBefore(problem_.inputs(node)[0]);
      program_.treatments[depthwise] = {inlinableDepthwise(depthwise), {}};
      program_.decisions[depthwise].schedule = {};
      program_.applied.add(Optimization::Separable);
    }
  }

  Program& program_;
  const Problem& problem_;
  const Options& options_;
  std::vector<bool> isComputedWith_;  ///< As a weight is by the optimizer that replaces it.
  std::vector<float> leastTimes_;
  std::vector<Listed> listed_;
  Selection selection_;
};

}  // namespace

void chooseSchedules(Program& program) { Chooser(program).run(); }

}  // namespace texel::plan
