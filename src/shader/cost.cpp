#include "shader/cost.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/text.h"
#include "shader/fetch.h"
#include "shader/glsl.h"

namespace texel::shader {
namespace {

/// A minute of video. With more, a model links programs that a visit never repays.
constexpr float expectedRuns = 1800;
/// Compilers take more than twice as long for twice the code, noticeably from about this length.
constexpr float longProgram = 4000;

// From the listings of Mesa's compiler for Apple's M1, which lie between Adreno's and Radeon's.
constexpr float instructionsInFrame = 20;
constexpr float instructionsForLoad = 14;
constexpr float instructionsForFetch = 7;  ///< From a row that has been found.
constexpr float instructionsForAxis = 6;
constexpr float fetchesInFlight = 8;
constexpr float charactersPerInstruction = 12;
/// A loop over a texel's lanes holds the texel, its place and a counter.
constexpr float registersForLanes = 8;

float addressingOf(const View& view) {
  return instructionsForLoad + instructionsForAxis * static_cast<float>(view.axes.size() - 1);
}

float readsOf(const Operand& operand, const Stage& stage) {
  return operand.reads > 0 ? operand.reads : stage.work.fetches;
}

/// Adds an expression that is written in `places` places, and worked out `times` times.
void addExpression(Work& work, const Expression& expression, int rowLength, float times,
                   float places, float registers) {
  float fetched = 0;
  for (const Term& term : expression) {
    Work once{.fetches = 0, .instructions = 0, .length = 0};
    if (term.kind == Term::Kind::Operation) {
      once.length = once.instructions = lengthOf(term.op);
    } else if (term.kind == Term::Kind::Load) {
      const Load& load = term.load;
      const bool isApart = !alignRows(load.view, rowLength, load.layout) &&
                           classifyLanes(load.view, rowLength, load.layout) == Lanes::Apart;
      const float reads = isApart ? 4 : 1;
      const float copies = load.inlined ? 1 : reads;  // See `writeTexelAccessor`.
      const float addressing = addressingOf(load.view);
      const Work each = load.inlined ? workOf(*load.inlined) : Work{1, 0, 0, 0};
      once = {reads * each.fetches, reads * (addressing + each.instructions),
              copies * (addressing + each.length)};
      // To hide the wait, compilers start an expression's fetches together, and overlap copies.
      const float own =
          load.inlined ? each.registers + 2 * places + (isApart ? registersForLanes : 0) : 4;
      work.registers = std::max(work.registers, registers + fetched + own);
      fetched += 4;
    }
    work.add(once, times, places);
  }
}

/// Adds what an operand that is read by rows takes beyond one bare fetch.
void addComputedRows(Work& work, const Expression& expression, const Operand& operand,
                     const Stage& stage) {
  const float reads = readsOf(operand, stage);
  const float places = placesOf(operand, stage);
  bool hasFetched = false;
  for (const Term& term : expression) {
    const bool isLoad = term.kind == Term::Kind::Load;
    if (isLoad && !isSameInAllRows(term.load, operand.rowLength)) {
      if (!std::exchange(hasFetched, true)) continue;
      work.add({1, instructionsForFetch, instructionsForFetch}, reads, places);
    } else {
      const auto sharers = static_cast<float>(isLoad && operand.announcesColumns ? stage.tile : 1);
      addExpression(work, {term}, operand.rowLength, reads / sharers, places / sharers, 0);
    }
    if (isLoad) work.registers += 4;
  }
}

/// GPUs shade lines in pairs, and a line holds whole rows, unless there is only one.
int fragmentsOf(const Layout& output, int rows) {
  const int blocks = ceilDivide(rows, output.layers);
  return (blocks > 1 ? roundUp(blocks, 2) : 1) * output.texelsPerRow();
}

/// Of one draw.
Cost costOf(const Work& work, int fragments, int bytesPerFragment, const Profile& profile) {
  const auto count = static_cast<float>(fragments);
  // A device is only half at work while a draw starts and ends, and never more with few fragments.
  const float computing = (instructionsInFrame + work.instructions) *
                          (count + static_cast<float>(profile.busyFragments) / 2) /
                          profile.instructionRate;
  const float fetching = work.fetches * count / profile.fetchRate;
  const float writing = static_cast<float>(bytesPerFragment) * count / profile.byteRate;
  // The three overlap, but not wholly, and the less so the fewer threads the registers allow.
  const float crowding = std::max(work.registers / profile.registers, 1.0F);
  const float running =
      std::sqrt(crowding * (computing * computing + fetching * fetching) + writing * writing);
  const float waiting = work.fetches / fetchesInFlight * profile.fetchLatency;
  return {profile.drawTime + waiting + running,
          profile.linkTime +
              work.length * (1 + work.length / longProgram) * profile.linkTimePerInstruction};
}

}  // namespace

float Cost::linkShare() const { return linkMicroseconds / expectedRuns; }

float lengthOf(Operator op) {
  static std::array<float, std::size(operatorTable)> known{};
  float& instructions = known.at(static_cast<int>(op));
  if (instructions == 0) {
    // The length of its source says well enough how much code it is.
    const auto characters = static_cast<float>(libraryFor(text("op", infoOf(op).name)).size());
    instructions = std::max(characters / charactersPerInstruction - 40, 4.0F);
  }
  return instructions;
}

float lengthOf(const View& view) {
  const int rowLength = view.axes.back().extent;
  const bool isApart = classifyLanes(view, rowLength, {view.size(), 4}) == Lanes::Apart;
  return (isApart ? 4.0F : 1.0F) * addressingOf(view);
}

float placesOf(const Operand& operand, const Stage& stage) {
  if (operand.places > 0) return operand.places;
  return std::min(readsOf(operand, stage), 4 * static_cast<float>(stage.tile));
}

Work workOf(const Part& part) {
  Work work{.fetches = 0, .instructions = 0, .length = 0};
  const auto tile = static_cast<float>(part.tile());
  if (part.stage) {
    work = part.stage->work;
    for (std::size_t i = 0; i < part.operands.size(); ++i) {
      // The stage has counted a bare fetch for each read.
      const Expression& expression = part.operands[i];
      if (expression.size() == 1 && !expression[0].load.inlined) continue;
      const Operand& operand = part.stage->operands[i];
      if (operand.isByRows() && expression.size() > 1) {
        addComputedRows(work, expression, operand, *part.stage);
      } else {
        addExpression(work, expression, operand.rowLength, readsOf(operand, *part.stage),
                      placesOf(operand, *part.stage), part.stage->work.registers);
      }
    }
    if (part.stage->form == Form::Element) {
      work.fetches *= 4, work.instructions *= 4;
      work.registers += registersForLanes;
    }
  }
  addExpression(work, part.epilogue, part.rowLength, tile, tile,
                part.stage ? part.stage->work.registers - 12 : 12);
  return work;
}

Cost costOf(const Stage& stage, const Profile& profile) {
  const Layout layout{stage.size, stage.rowLength > 0 ? stage.rowLength : 4, stage.tile};
  const Work work = workOf({.stage = &stage});
  return costOf(work, fragmentsOf(layout, layout.rows()), stage.tile * bytesPerTexel(layout.format),
                profile);
}

Work workOf(const Pass& pass) {
  Work work{.fetches = 0, .instructions = 0, .length = 0};
  for (const Part& part : pass.parts) {
    const Work own = workOf(part);
    work.add(own, 1, 1);
    work.registers = std::max(work.registers, own.registers);
  }
  work.registers += 4 * static_cast<float>(pass.parts.size() - 1);  // The other parts' results.
  return work;
}

Cost costOf(const Pass& pass, int rows, const Profile& profile) {
  const Layout& output = pass.output;
  const int bytes =
      pass.tile() * static_cast<int>(pass.written().size()) * bytesPerTexel(output.format);
  Cost cost = costOf(workOf(pass), fragmentsOf(output, rows), bytes, profile);
  const int draws = output.layers / pass.tile();
  cost.microseconds *= static_cast<float>(draws);
  return cost;
}

}  // namespace texel::shader
