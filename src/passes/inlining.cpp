#include <algorithm>
#include <map>

#include "core/text.h"
#include "passes/steps.h"
#include "shader/accessors.h"
#include "shader/fetch.h"

namespace texel::plan {
namespace {

using shader::Part;
using shader::Term;

/// Drivers cut a fragment's loops short after some 65,000 turns in all.
constexpr float mostFetches = 8192;
/// By its profile, any GPU makes this many in a twentieth of the time that a draw takes to start.
constexpr float fewFetches = 16384;

constexpr int several = -2;

/// Takes two readers together, each of which may be `none` or `several`.
int soleReader(int one, int other) {
  if (one == none) return other;
  return other == none || other == one ? one : several;
}

/// Equal for passes that are likely to share a program.
std::string structureOf(const shader::Pass& pass) {
  std::string structure;
  for (const Part& part : pass.parts) {
    if (part.stage) structure += shader::structureOf(*part.stage);
    for (const Term& term : part.epilogue) {
      append(structure, static_cast<int>(term.kind), static_cast<int>(term.op));
    }
  }
  return structure;
}

/// Puts parts that are not written before those of a pass, which has none such yet.
void prepend(std::span<const Part> unwritten, shader::Pass& pass) {
  pass.unwritten = static_cast<int>(unwritten.size());
  pass.parts.insert(pass.parts.begin(), unwritten.begin(), unwritten.end());
}

/// For the parts of a pass that is about to get that many more before them.
void renumberParts(shader::Pass& pass, int added) {
  const auto renumber = [&](shader::Expression& expression) {
    for (Term& term : expression) {
      if (term.kind == Term::Kind::PartTexel || term.kind == Term::Kind::PartElement) {
        term.source += added;
      }
    }
  };
  for (Part& part : pass.parts) {
    std::ranges::for_each(part.operands, renumber);
    renumber(part.epilogue);
  }
}

/// The reader with a pass's parts as its own first ones, if its rows need only their own numbers.
std::optional<shader::Pass> withStatistics(shader::Pass reader, const Pass& pass) {
  if (reader.unwritten > 0 || reader.tile() > 1) return std::nullopt;
  renumberParts(reader, static_cast<int>(pass.outputs.size()));
  for (Part& part : reader.parts) {
    forEachLoad(part, [&](Term& term, const shader::Operand* operand) {
      const auto output = std::ranges::find(pass.outputs, term.load.value);
      if (output == pass.outputs.end() || operand || !repeatsAlongRows(term.load, part.rowLength)) {
        return;
      }
      term = {Term::Kind::PartElement, term.dtype, static_cast<int>(output - pass.outputs.begin())};
    });
  }
  if (overlap(valuesReadBy(reader), pass.outputs)) return std::nullopt;
  prepend(pass.body->parts, reader);
  return reader;
}

/// Whether a part is elementwise work on the rows of some textures, with all else the same in every
/// row, such as a scale for each channel.
bool mapsRows(const Part& part) {
  bool hasRows = false;
  for (const Term& term : part.epilogue) {
    if (term.kind == Term::Kind::Constant || term.kind == Term::Kind::Operation) continue;
    if (term.kind != Term::Kind::Load || term.load.inlined) return false;
    if (isSameInAllRows(term.load, part.rowLength)) continue;
    if (!readsAsStored(term.load, part.rowLength)) return false;
    hasRows = true;
  }
  return hasRows;
}

/// An inner loop walks such textures as quickly as bare ones, so the work becomes the operand.
void takeAsOperands(Part& reader, const Part& part, int value) {
  for (std::size_t i = 0; i < reader.operands.size(); ++i) {
    const shader::Operand& operand = reader.stage->operands[i];
    const shader::Load& load = reader.operands[i][0].load;
    if (operand.isByRows() && reader.operands[i].size() == 1 && load.value == value &&
        readsAsStored(load, operand.rowLength)) {
      reader.operands[i] = part.epilogue;
    }
  }
}

/// The reader as it is when it computes a pass's texels as it reads them.
std::optional<shader::Pass> withInlined(shader::Pass reader, const Pass& pass) {
  const auto inlined = std::make_shared<const Part>(pass.body->parts.back());
  // Compilers keep what the copies of its loop over lanes have in common, and spill.
  const bool loopsOverLanes = inlined->stage && inlined->stage->form == shader::Form::Element;
  if (loopsOverLanes && reader.parts.size() > 1) return std::nullopt;
  bool keepsRows = reader.unwritten == 0 && reader.tile() == 1;
  const bool mayBeOperand = pass.body->unwritten == 0 && mapsRows(*inlined);
  for (Part& part : reader.parts) {
    if (mayBeOperand) takeAsOperands(part, *inlined, pass.outputs[0]);
    forEachLoad(part, [&](Term& term, const shader::Operand* operand) {
      if (term.load.value != pass.outputs[0]) return;
      const auto reach = reachOf(part, term.load, operand);
      keepsRows = keepsRows && reach && reach->isOwnRow();
      term.load.inlined = inlined;
    });
  }
  if (pass.body->unwritten == 0) return reader;
  if (!keepsRows) return std::nullopt;
  renumberParts(reader, pass.body->unwritten);
  prepend(std::span(pass.body->parts).first(pass.body->unwritten), reader);
  return reader;
}

class Inliner {
 public:
  explicit Inliner(Program& program)
      : program_(program), passes_(program.passes), readers_(passes_.size(), none) {
    std::vector<int> readerOfValue(program.values.size(), none);
    for (int index = 0; const Pass& pass : passes_) {
      for (const int value : valuesReadBy(*pass.body)) {
        readerOfValue[value] = soleReader(readerOfValue[value], index);
      }
      ++alike_[structures_.emplace_back(structureOf(*pass.body))];
      ++index;
    }
    for (std::size_t index = 0; index < passes_.size(); ++index) {
      if (!canBeCalled(*passes_[index].body) && !givesStatistics(*passes_[index].body)) continue;
      int reader = none;
      for (const int value : passes_[index].outputs) {
        const bool isExport = program.values[value].kind == Value::Kind::Export;
        reader = soleReader(reader, isExport ? several : readerOfValue[value]);
      }
      readers_[index] = std::max(reader, none);
      if (reader >= 0) ++alike_[structureOfPair(static_cast<int>(index))];
    }
  }

  void run() && {
    std::vector<Pass> left;
    std::vector<int> passesOf(program_.problem.size());
    for (int index = 0; index < std::ssize(passes_); ++index) {
      // A copy between layouts has no operation, and is weighed each time.
      const std::vector<int>& operations = passes_[index].operations;
      const int last = operations.empty() ? none : operations.back();
      const unsigned bit = last == none ? 0 : 1U << (passesOf[last]++ % 32);
      const bool hasPrecedent = program_.precedent && last != none;
      const bool mayInline = readers_[index] != none &&
                             (!hasPrecedent || (program_.decisions[last].inlined & bit) != 0);
      if (!mayInline || !tryToInline(index, hasPrecedent)) {
        left.push_back(std::move(passes_[index]));
      } else if (last != none) {
        program_.decisions[last].inlined |= bit;
      }
    }
    passes_ = std::move(left);
  }

 private:
  [[nodiscard]] bool canBeCalled(const shader::Pass& pass) const {
    const shader::Stage* stage = pass.parts.back().stage;
    return program_.options().allows(Optimization::Inlining) && pass.written().size() == 1 &&
           (!stage || stage->isInlinable);
  }

  /// Whether each part gives one number for a row, and some part reads all of that row.
  [[nodiscard]] bool givesStatistics(const shader::Pass& pass) const {
    return program_.options().allows(Optimization::Statistics) && pass.output.rowLength == 1 &&
           pass.sharing() == shader::Sharing::ByRows && pass.unwritten == 0 &&
           std::ranges::any_of(pass.parts, &Part::stage);
  }

  [[nodiscard]] std::string structureOfPair(int index) const {
    return text(structures_[index], " in ", structures_[readers_[index]]);
  }

  /// The time of a pass, with its share of a link that all of a structure have in common.
  [[nodiscard]] float timeOf(const Pass& pass, const std::string& structure) const {
    const shader::Cost cost = program_.costOf(pass);
    return cost.microseconds + cost.linkShare() / static_cast<float>(alike_.at(structure));
  }

  [[nodiscard]] bool pays(int index, const Pass& merged) const {
    const auto apart = [&](int one) { return timeOf(passes_[one], structures_[one]); };
    return timeOf(merged, structureOfPair(index)) < apart(index) + apart(readers_[index]);
  }

  /// Whether a pass makes the row by which its reader scales a texture for an inner loop. Inlined,
  /// it would be repeated for every texel, and keep the scaling out of that loop.
  [[nodiscard]] bool isBestKeptApart(int index) const {
    const int reader = readers_[index];
    if (readers_[reader] == none) return false;
    const shader::Pass& scaling = *passes_[reader].body;
    const shader::Stage* loop = passes_[readers_[reader]].body->parts.back().stage;
    return passes_[index].body->output.rows() < scaling.output.rows() &&
           mapsRows(scaling.parts.back()) && loop &&
           std::ranges::any_of(loop->operands, &shader::Operand::isByRows);
  }

  /// With a precedent, the program is known to be good, and only its loops have become longer.
  bool tryToInline(int index, bool hasPrecedent) {
    const Pass& pass = passes_[index];
    Pass merged = passes_[readers_[index]];
    std::optional<shader::Pass> body;
    if (givesStatistics(*pass.body)) body = withStatistics(*merged.body, pass);
    const Optimization way = body ? Optimization::Statistics : Optimization::Inlining;
    if (!body && canBeCalled(*pass.body) && !isBestKeptApart(index)) {
      body = withInlined(*merged.body, pass);
    }
    if (!body || !fitsOneProgram(*body)) return false;
    const shader::Work work = shader::workOf(*body);
    const float repeated = work.fetches * static_cast<float>(body->output.positions());
    const bool isWanted = hasPrecedent || (givesStatistics(*pass.body) && repeated <= fewFetches);
    const bool spills = work.registers > program_.options().profile.mostRegisters && !hasPrecedent;
    merged.body = std::make_shared<shader::Pass>(*std::move(body));
    if (work.fetches > mostFetches || spills || !(isWanted || pays(index, merged))) return false;
    merged.operations.insert(merged.operations.begin(), pass.operations.begin(),
                             pass.operations.end());
    if (!merged.ranking) merged.ranking = pass.ranking;
    passes_[readers_[index]] = std::move(merged);
    program_.applied.add(way);
    return true;
  }

  Program& program_;
  std::vector<Pass>& passes_;
  std::vector<int> readers_;  ///< For each pass, the one into which it could be inlined.
  std::vector<std::string> structures_;
  std::map<std::string, int> alike_;  ///< How many passes, or such pairs, have each structure.
};

}  // namespace

void inlinePasses(Program& program) { Inliner(program).run(); }

}  // namespace texel::plan
