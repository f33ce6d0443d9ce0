#include "plan/strips.h"

#include <algorithm>

#include "plan/assembly.h"
#include "plan/rooms.h"
#include "plan/texture_pool.h"

namespace texel::plan {
namespace {

using shader::Rows;

/// What one more draw has to save. A MobileNet then takes two more, which by the phones' profiles
/// is 2% of its time or less, for a sixth of its memory.
constexpr std::int64_t bytesPerDraw = 1 << 19;
/// How much of a plan's time may go to rows that are computed twice.
constexpr float mostRepeatedShare = 0.02F;
/// No stage reads rows in larger groups.
constexpr int rowGroup = 8;

/// For each step, the bytes of its output if that can be cut, and else 0.
std::vector<std::int64_t> cuttableBytes(const Plan& plan, const std::vector<bool>& passing) {
  std::vector<std::int64_t> bytes(plan.steps.size());
  for (int next = 1; next < std::ssize(plan.steps); ++next) {
    const int output = plan.steps[next - 1].outputs[0];
    const Slot& slot = plan.slots[output];
    if (passing[output] && slot.lastUse == next && !plan.steps[next].reaches.empty()) {
      bytes[next - 1] = slot.layout.bytes();
    }
  }
  return bytes;
}

class Cutter {
 public:
  Cutter(const Plan& plan, const Limits& limits) : whole_(plan), limits_(limits) {}

  /// Cuts each value of more than `most` bytes into strips of about that many.
  Plan run(std::span<const std::int64_t> cuttable, std::int64_t most) && {
    for (int first = 0, last = 0; first < std::ssize(cuttable); first = ++last) {
      std::int64_t largest = 0;
      while (cuttable[last] > most) largest = std::max(largest, cuttable[last++]);
      if (last == first) {
        cut_.steps.push_back(whole_.steps[first]);
      } else {
        addTurns(first, last, static_cast<int>((largest - 1) / most) + 1);
      }
    }
    dateSlots(cut_);
    return std::move(cut_);
  }

 private:
  [[nodiscard]] const Layout& layoutOf(int step) const {
    return whole_.slots[whole_.steps[step].outputs[0]].layout;
  }

  /// The last step draws its output in pieces, which are whole lines of any texture it may get.
  void addTurns(int first, int last, int turns) {
    const Layout& layout = layoutOf(last);
    const int unit = widestFor(layout, limits_.textureSize) / layout.texelsPerRow() * layout.layers;
    const int units = ceilDivide(layout.rows(), unit);
    const int each = ceilDivide(units, turns) * unit;
    for (int row = 0; row < layout.rows(); row += each) {
      const Rows rows{row, std::min(row + each, layout.rows())};
      addPiece(first, last, rows).rows = rows;
    }
  }

  /// Adds a step for some of its rows, after the strips that it needs of the steps from `first` on.
  Step& addPiece(int first, int number, Rows rows) {
    Step step = whole_.steps[number];
    step.cost.microseconds *=
        static_cast<float>(rows.end - rows.first) / static_cast<float>(layoutOf(number).rows());
    if (number > first) {
      for (const shader::Reach& reach : step.reaches) rows = reach.from(rows);
      shader::Binding& sampler = *std::ranges::find(
          step.shader.samplers, whole_.steps[number - 1].outputs[0], &shader::Binding::source);
      const int group = std::max(layoutOf(number - 1).layers, rowGroup);
      rows.first -= rows.first % group;
      sampler.source = addStrip(first, number - 1, rows);
      step.shader.uniforms[firstRowUniform(sampler)] = rows.first;
    }
    return cut_.steps.emplace_back(std::move(step));
  }

  /// Gives the strip's slot.
  int addStrip(int first, int number, Rows rows) {
    Layout layout = layoutOf(number);
    layout.size = (rows.end - rows.first) * layout.rowLength;
    Step& step = addPiece(first, number, rows);
    step.shader.uniforms[shader::firstLayerUniform] = rows.first;
    step.shader.uniforms[shader::lastPositionUniform] = layout.positions() - 1;
    cut_.slots.push_back({Slot::Kind::Scratch, none, layout});
    return step.outputs[0] = static_cast<int>(cut_.slots.size()) - 1;
  }

  const Plan& whole_;
  const Limits& limits_;
  Plan cut_{whole_.slots, {}, {}};
};

}  // namespace

std::optional<Plan> cutIntoStrips(const Plan& plan, const std::vector<bool>& passing,
                                  const Limits& limits) {
  const std::vector<std::int64_t> cuttable = cuttableBytes(plan, passing);
  const std::int64_t largest = std::ranges::max(cuttable);
  if (largest <= 4 * bytesPerDraw) return std::nullopt;
  std::optional<Plan> best;
  std::int64_t leastPrice = INT64_MAX;
  for (const int pieces : {1, 2, 3, 4, 6, 8, 12, 16}) {
    Plan cut = Cutter(plan, limits).run(cuttable, (largest - 1) / pieces + 1);
    const std::int64_t draws = (std::ssize(cut.steps) - std::ssize(plan.steps)) * bytesPerDraw;
    const float repeated = cut.microseconds() / plan.microseconds() - 1;
    if (draws >= leastPrice || repeated > mostRepeatedShare) break;
    const std::int64_t price = assignRooms(cut, limits) + draws;
    if (price >= leastPrice) continue;
    leastPrice = price;
    if (pieces > 1) best = std::move(cut);
  }
  return best;
}

}  // namespace texel::plan
