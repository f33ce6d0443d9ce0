#include "ir/print.h"

#include "core/text.h"

namespace texel::plan {
namespace {

using shader::Part;
using shader::Term;

/// Such as "(a, b)".
std::string listOf(const auto& items, const auto& print) {
  std::string list;
  for (const auto& item : items) append(list, list.empty() ? "" : ", ", print(item));
  return text("(", list, ")");
}

std::string print(const Part& part);

/// Prints an expression as a tree. A term with several uses is named where it first stands.
class ExpressionPrinter {
 public:
  ExpressionPrinter(const shader::Expression& terms, std::string stage)
      : terms_(terms), stage_(std::move(stage)), uses_(terms.size()), isNamed_(terms.size()) {
    for (const Term& term : terms) {
      for (const int argument : argumentsOf(term)) ++uses_[argument];
    }
  }

  std::string run() && { return term(static_cast<int>(terms_.size()) - 1); }

 private:
  static std::span<const int> argumentsOf(const Term& term) {
    const bool hasAny = term.kind == Term::Kind::Operation;
    return std::span(term.arguments).first(hasAny ? infoOf(term.op).arity : 0);
  }

  std::string term(int index) {
    if (isNamed_[index]) return text("e", index);
    std::string printed = definition(terms_[index]);
    isNamed_[index] = uses_[index] > 1 && printed.back() == ')';
    return isNamed_[index] ? text("e", index, ":", printed) : printed;
  }

  std::string definition(const Term& defined) {
    using enum Term::Kind;
    const shader::Load& load = defined.load;
    if (defined.kind == StageResult) return stage_;
    if (defined.kind == Constant) return text("%", defined.source);
    if (defined.kind == PartTexel || defined.kind == PartElement) return text("p", defined.source);
    if (defined.kind == Load) {
      return text(load.inlined ? text("{", print(*load.inlined), "}") : text("v", load.value),
                  load.view.isPrefix() ? "" : "'");
    }
    return infoOf(defined.op).name +
           listOf(argumentsOf(defined), [&](int argument) { return term(argument); });
  }

  const shader::Expression& terms_;
  std::string stage_;
  std::vector<int> uses_;
  std::vector<bool> isNamed_;
};

std::string print(const Part& part) {
  std::string stage;
  if (part.stage) {
    for (const char* file : part.stage->files) append(stage, stage.empty() ? "" : ".", file);
    append(stage, part.tile() > 1 ? text("[", part.tile(), "x4]") : "",
           listOf(part.operands, [](const shader::Expression& operand) {
             return ExpressionPrinter(operand, "").run();
           }));
  }
  return ExpressionPrinter(part.epilogue, stage).run();
}

std::string print(const Pass& pass) {
  const shader::Pass& body = *pass.body;
  const auto [first, end] = pass.rows;
  const std::string region =
      end - first < body.output.rows() ? text(" rows ", first, "..", end) : "";
  std::string line;
  for (int number = 0; number < std::ssize(body.parts); ++number) {
    append(line, number > 0 ? "; " : "", body.parts.size() > 1 ? text("p", number, " ") : "");
    if (number >= body.unwritten) {
      append(line, "v", pass.outputs[number - body.unwritten], region, " ");
    }
    append(line, "<- ", print(body.parts[number]));
  }
  return line;
}

std::string print(const Value& value) {
  constexpr const char* kinds[] = {"input", "constant", "temporary", "export"};
  const auto& [view, form] = value.derivation;
  const Layout& layout = value.layout;
  return text(kinds[static_cast<int>(value.kind)],
              value.operation == none ? "" : text(" %", value.operation, view ? "'" : ""),
              form == shader::WeightForm::Winograd ? " winograd " : " ",
              encodingOf(layout.format).name, Shape{layout.rows(), layout.rowLength},
              value.keptRows > 0 ? " growing" : "",
              value.base == none ? "" : text(" from v", value.base),
              value.stripRows > 0 ? text(" in strips of ", value.stripRows) : "");
}

}  // namespace

std::string print(const Problem& problem) {
  constexpr const char* origins[] = {"", "scalar", "host", "device"};
  constexpr const char* needs[] = {"", " held", " stored", " result"};
  std::string lines;
  for (int index = 0; index < problem.size(); ++index) {
    const Operation& operation = problem[index];
    const std::string inputs =
        listOf(problem.inputs(index), [](int input) { return text("%", input); });
    append(lines, "%", index, " = ",
           operation.isInput() ? origins[static_cast<int>(operation.origin)]
                               : nameOf(operation.primitive) + inputs,
           " ", operation.dtype,
           Shape{ceilDivide(operation.size, operation.rowLength), operation.rowLength},
           needs[static_cast<int>(operation.need)], "\n");
  }
  return lines;
}

std::string print(const Program& program) {
  std::string lines;
  const std::vector<Lifetime> lifetimes = lifetimesIn(program);
  for (std::size_t value = 0; value < program.values.size(); ++value) {
    if (lifetimes[value].end() == none) continue;
    append(lines, "v", value, " = ", print(program.values[value]), "\n");
  }
  for (const Pass& pass : program.passes) append(lines, print(pass), "\n");
  for (const auto& [values, fit] : program.allocations) {
    if (values.size() == 1) continue;
    append(lines, "one texture ", listOf(values, [](int value) { return text("v", value); }), "\n");
  }
  return lines;
}

}  // namespace texel::plan
