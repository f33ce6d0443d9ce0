#include "ir/verify.h"

#include <algorithm>
#include <set>

#include "core/text.h"
#include "ir/layouts.h"
#include "ir/print.h"

namespace texel::plan {
namespace {

using shader::Term;

/// Follows the passes in order, with what has been written so far.
class Verifier {
 public:
  Verifier(const Program& program, std::string_view step)
      : program_(program),
        step_(step),
        lifetimes_(lifetimesIn(program)),
        written_(program.values.size()),
        textures_(program.values.size(), none) {
    for (int texture = 0; const Allocation& allocation : program.allocations) {
      for (const int value : allocation.values) textures_[value] = texture;
      ++texture;
    }
  }

  void run() && {
    for (const Pass& pass : program_.passes) {
      checkLimits(*pass.body);
      for (const Term* term : termsOf(*pass.body)) {
        if (term->kind == Term::Kind::Load) checkLoad(pass, term->load);
      }
      for (const int value : pass.outputs) write(value, pass);
      checkUniforms(*pass.body);
      ++pass_;
    }
    for (int index = 0; index < program_.problem.size(); ++index) checkExport(index);
    for (const Allocation& allocation : program_.allocations) checkTurns(allocation.values);
  }

 private:
  void check(bool holds, const auto&... rule) const {
    if (holds) return;
    throw WrongPlan(text("the plan is wrong after the step '", step_, "': pass ", pass_, " ",
                         rule..., "\n", print(program_)));
  }

  void checkLimits(const shader::Pass& body) const {
    const std::vector<int> read = valuesReadBy(body);
    check(std::ssize(std::set(read.begin(), read.end())) <= maxSamplers, "has too many samplers");
    check(body.tile() * std::ssize(body.written()) <= program_.options().limits.targets,
          "has too many targets");
    bool isMerged = body.parts.size() > 1;
    forEachLoad(body.parts[0],
                [&](const Term& term, auto) { isMerged |= term.load.inlined != nullptr; });
    check(!isMerged || (std::ssize(termsOf(body)) <= maxMergedTerms &&
                        shader::workOf(body).length <= shader::longestProgram),
          "has too much inlined");
  }

  /// Only the shader can tell, which takes too long to write after every step.
  void checkUniforms(const shader::Pass& body) const {
    if (program_.allocations.empty()) return;
    check(std::ssize(generate(body).uniforms) <= 4 * maxUniformVectors, "has too many uniforms");
  }

  void checkLoad(const Pass& pass, const shader::Load& load) const {
    const int index = load.value;
    const Value& value = program_.values[index];
    check(load.layout == value.layout, "reads v", index, " in another layout than it has");
    if (value.kind == Value::Kind::Constant) {
      check(holdsItsElements(value), "reads v", index, ", whose format does not hold its values");
    } else if (value.stripRows > 0) {
      const Rows held = written_[index];
      const std::optional<Rows> needed = rowsNeeded(pass, index);
      check(needed && needed->first >= held.first && needed->end <= held.end &&
                pass.origin == held.first,
            "reads rows of v", index, " that its strip does not hold");
    } else {
      check(value.kind == Value::Kind::Input || isWhole(index), "reads v", index,
            " before it is written");
    }
    for (const int output : pass.outputs) {
      // The rows of a base are in place, so no fragment gets as far as its load.
      const bool readsBase = program_.values[output].base == index &&
                             std::ranges::count(valuesReadBy(*pass.body), index) > 1;
      const bool shares = textures_[index] != none && textures_[index] == textures_[output];
      check(!readsBase && !shares, "reads v", index, " from the texture that it writes");
    }
  }

  [[nodiscard]] bool holdsItsElements(const Value& constant) const {
    const Problem& problem = program_.problem;
    const Format format = constant.layout.format;
    if (format == fullFormatOf(problem[constant.operation].dtype)) return true;
    return constant.weightsOf != none && problem[constant.weightsOf].weightsFormat == format &&
           problem.hostWeightsOf(constant.weightsOf) == constant.operation &&
           constant.derivation == Derivation{constant.derivation.view};
  }

  void write(int index, const Pass& pass) {
    const Value& value = program_.values[index];
    check(pass.body->output == value.layout, "writes v", index, " in another layout than it has");
    Rows& written = written_[index];
    if (value.stripRows > 0) {
      check(pass.rows.count() <= value.stripRows, "writes more rows of v", index,
            " than its strip holds");
      written.first = pass.rows.first;
    } else {
      const int next = value.base == none ? written.end : program_.values[value.base].layout.rows();
      check(pass.rows.first == next, "writes v", index, " from row ", pass.rows.first, ", not ",
            next);
    }
    written.end = pass.rows.end;
  }

  [[nodiscard]] bool isWhole(int index) const {
    return written_[index] == Rows{0, program_.values[index].layout.rows()};
  }

  void checkExport(int operation) {
    const int value = program_.treatments[operation].value;
    const bool isExport = value != none && program_.values[value].kind == Value::Kind::Export;
    pass_ = value == none ? none : lifetimes_[value].lastWrite;
    check(isExport ? isWhole(value) : !program_.problem[operation].mustBeStored(),
          "does not leave %", operation, " whole, which is an export");
  }

  void checkTurns(std::vector<int> values) {
    std::ranges::sort(values, {}, [&](int value) { return lifetimes_[value].firstWrite; });
    for (std::size_t next = 1; next < values.size(); ++next) {
      const int earlier = values[next - 1];
      pass_ = lifetimes_[values[next]].firstWrite;
      check(program_.values[earlier].kind == Value::Kind::Temporary &&
                lifetimes_[earlier].end() < pass_,
            "overwrites v", earlier, ", which is still needed");
    }
  }

  const Program& program_;
  std::string_view step_;
  std::vector<Lifetime> lifetimes_;
  std::vector<Rows> written_;
  std::vector<int> textures_;  ///< For each value, the number of its allocation.
  int pass_ = 0;
};

}  // namespace

void verify(const Program& program, std::string_view step) {
  // The first steps only settle how operations are to be treated.
  if (!program.passes.empty()) Verifier(program, step).run();
}

}  // namespace texel::plan
