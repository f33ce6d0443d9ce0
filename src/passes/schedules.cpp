#include <algorithm>
#include <climits>
#include <functional>
#include <map>
#include <optional>

#include "core/text.h"
#include "passes/program_sharing.h"
#include "passes/steps.h"
#include "shader/lower.h"

namespace texel::plan {
namespace {

using shader::Algorithm;
using shader::Schedule;
using shader::Stages;

/// A schedule of several passes holds more memory, as Winograd's eight times the image, and gives
/// the page's thread more draws. For that it has to save more than estimates are likely to be off
/// by.
constexpr float marginForPasses = 1.2F;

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

/// The optimization that a schedule is, if it can be turned off.
std::optional<Optimization> switchOf(const Operation& anchor, const Schedule& schedule) {
  if (schedule.algorithm == Algorithm::Winograd) return Optimization::Winograd;
  if (anchor.as<Resize>() && schedule.tile > 1) return Optimization::Upsampling;
  if (anchor.as<Reduce>() && schedule.unroll > 1) return Optimization::UnrolledSums;
  return std::nullopt;
}

/// For each operation, a hash of the elementwise work that is likely to be fused after it. Anchors
/// share a program only if that is the same.
std::vector<std::uint32_t> epiloguesOf(const Problem& problem) {
  std::vector<std::uint32_t> epilogues(problem.size());
  std::vector<bool> isStored(problem.size());
  for (int node = problem.size() - 1; node >= 0; --node) {
    if (isStored[node] || problem[node].mustBeStored()) epilogues[node] = 0;
    const auto* elementwise = problem[node].as<Elementwise>();
    for (const int input : problem.inputs(node)) {
      if (elementwise) {
        epilogues[input] += 131 * epilogues[node] + 1 + static_cast<std::uint32_t>(elementwise->op);
      } else {
        isStored[input] = true;
      }
    }
  }
  return epilogues;
}

class Chooser {
 public:
  explicit Chooser(Program& program)
      : program_(program),
        problem_(program.problem),
        options_(program.options()),
        epilogues_(epiloguesOf(problem_)),
        isComputedWith_(problem_.size()),
        fusedLengths_(problem_.size()) {
    for (int node = 0; node < problem_.size(); ++node) {
      const auto* elementwise = problem_[node].as<Elementwise>();
      if (!elementwise) continue;
      float length = shader::lengthOf(elementwise->op);
      for (const int input : problem_.inputs(node)) {
        isComputedWith_[input] = true;
        length += fusedLengths_[input];
      }
      if (problem_[node].uses == 1) fusedLengths_[node] = length;
    }
  }

  void run() && {
    for (int node = 0; node < problem_.size(); ++node) {
      if (problem_[node].isAnchor()) survey(node);
    }
    if (!options_.allows(Optimization::SharedPrograms)) std::ranges::fill(links_, 0.0F);
    const std::vector<int> chosen = chooseSharing(offers_, links_);
    for (std::size_t i = 0; i < choices_.size(); ++i) {
      const auto fastest = std::ranges::min_element(offers_[i], {}, &Offer::microseconds);
      if (fastest->program != offers_[i][chosen[i]].program) {
        program_.applied.add(Optimization::SharedPrograms);
      }
      settle(std::move(choices_[i]), chosen[i]);
    }
  }

 private:
  /// An anchor with several schedules.
  struct Choice {
    int node;
    Ranking ranking;          ///< In the order of its menu.
    std::vector<int> places;  ///< In the menu, of each of its offers.
  };

  /// Prices an anchor's schedules, or takes its only one.
  void survey(int node) {
    const shader::Context context = contextOf(node);
    const Menu menu = menuFor(node, context);
    if (menu.schedules.size() == 1) return take(node, menu, 0);
    Choice choice{node, {describeWork(problem_, node), {}}, {}};
    std::vector<Offer> all;
    for (const Schedule& schedule : menu.schedules) {
      const Stages stages = menu.build(schedule);
      float microseconds = 0;
      for (const shader::Stage& stage : stages) {
        microseconds += shader::costOf(stage, options_.profile).microseconds;
      }
      // Every menu has one of these, and none needs fewer registers.
      const bool isPlainest = schedule.algorithm == Algorithm::Direct && schedule.tile == 1;
      if (isPlainest || !spills(stages)) choice.places.push_back(static_cast<int>(all.size()));
      choice.ranking.entries.push_back({nameOf(schedule), microseconds});
      const float margin = stages.size() > 1 ? marginForPasses : 1;
      all.push_back({programOf(node, stages), microseconds * margin});
    }
    int fixed = tunedPlaceIn(choice.ranking);
    if (fixed == none && program_.precedent) {
      fixed = mostLike(program_.decisions[node].schedule, menu.schedules);
    }
    if (fixed != none) choice.places = {fixed};
    std::vector<Offer>& offers = offers_.emplace_back();
    for (const int place : choice.places) offers.push_back(all[place]);
    choices_.push_back(std::move(choice));
  }

  void settle(Choice choice, int offer) {
    const int place = choice.places[offer];
    const shader::Context context = contextOf(choice.node);
    take(choice.node, menuFor(choice.node, context), place);
    std::vector<Ranking::Entry>& entries = choice.ranking.entries;
    std::swap(entries[0], entries[place]);
    std::ranges::stable_sort(std::span(entries).subspan(1), {}, &Ranking::Entry::microseconds);
    program_.treatments[choice.node].ranking =
        std::make_shared<const Ranking>(std::move(choice.ranking));
  }

  void take(int node, const Menu& menu, int place) {
    const Schedule& schedule = program_.decisions[node].schedule = menu.schedules[place];
    program_.treatments[node].stages = menu.build(schedule);
    if (const auto used = switchOf(problem_[node], schedule)) program_.applied.add(*used);
  }

  [[nodiscard]] bool spills(const Stages& stages) const {
    return std::ranges::any_of(stages, [&](const shader::Stage& stage) {
      return stage.work.registers > options_.profile.mostRegisters;
    });
  }

  /// The number of the programs of some stages, which count as one.
  int programOf(int node, const Stages& stages) {
    std::string structure = std::to_string(epilogues_[node]);
    for (const shader::Stage& stage : stages) append(structure, " ", structureOf(stage));
    const auto [entry, isNew] = programs_.emplace(std::move(structure), links_.size());
    if (!isNew) return entry->second;
    float& link = links_.emplace_back();
    for (const shader::Stage& stage : stages) {
      link += shader::costOf(stage, options_.profile).linkShare();
    }
    return entry->second;
  }

  [[nodiscard]] Menu menuFor(int node, const shader::Context& context) const {
    Menu menu = menuOf(problem_[node].primitive, context);
    std::erase_if(menu.schedules, [&](const Schedule& schedule) {
      const auto used = switchOf(problem_[node], schedule);
      return used && !options_.allows(*used);
    });
    return menu;
  }

  [[nodiscard]] shader::Context contextOf(int index) const {
    const auto valueOf = [&](int node) {
      return shader::Value{problem_[node].dtype, problem_[node].size, problem_[node].rowLength,
                           false, fusedLengths_[node]};
    };
    shader::Context context{options_.limits, options_.profile, {}, valueOf(index)};
    for (const int input : problem_.inputs(index)) context.inputs.push_back(valueOf(input));
    if (problem_[index].as<Convolution>()) {
      const int weights = problem_.hostWeightsOf(index);
      context.inputs[1].isConstant =
          weights != none && !isComputedWith_[weights] && !options_.isTraining;
    }
    return context;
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
  std::vector<std::uint32_t> epilogues_;
  std::vector<bool> isComputedWith_;  ///< As a weight is by the optimizer that replaces it.
  std::vector<float> fusedLengths_;
  std::vector<Choice> choices_;
  std::vector<std::vector<Offer>> offers_;  ///< For each choice.
  std::map<std::string, int> programs_;
  std::vector<float> links_;  ///< What each program's link adds to one run.
};

}  // namespace

void chooseSchedules(Program& program) { Chooser(program).run(); }

}  // namespace texel::plan
