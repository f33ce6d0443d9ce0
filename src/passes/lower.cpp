#include <algorithm>

#include "core/error.h"
#include "ir/layouts.h"
#include "passes/steps.h"
#include "shader/fetch.h"

namespace texel::plan {
namespace {

using shader::Access;
using shader::Expression;
using shader::Load;
using shader::Term;
using Kind = Value::Kind;

View flatView(int size) { return {{{size, 1}}}; }

class Lowering {
 public:
  explicit Lowering(Program& program)
      : program_(program),
        problem_(program.problem),
        treatments_(program.treatments),
        values_(program.values),
        copies_(problem_.size()),
        wantedRowLengths_(problem_.size()) {
    for (int node = problem_.size() - 1; node >= 0; --node) {
      for (const shader::Stage& stage : treatments_[node].stages) {
        for (const shader::Operand& operand : stage.operands) {
          if (operand.origin.isStage || !operand.isByRows()) continue;
          wantedRowLengths_[problem_.inputs(node)[operand.origin.index]] = operand.rowLength;
        }
      }
    }
  }

  void run() && {
    for (int node = 0; node < problem_.size(); ++node) {
      if (treatments_[node].isRoot) {
        treatments_[node].value = lowerRoot(node);
      } else if (problem_[node].origin == Origin::Device) {
        treatments_[node].value = addValue({Kind::Input, node, problem_[node].placement.layout});
      }
    }
  }

 private:
  /// An expression while it is built: `nodes[i]` is the operation that term `i` stands for.
  struct Draft {
    int rowLength;
    Expression terms = {};
    std::vector<int> nodes = {};
  };

  [[nodiscard]] int valueOf(int node) const { return treatments_[node].value; }

  [[nodiscard]] Format formatOf(int node) const {
    if (treatments_[node].isRounded) return Format::Float16;
    return problem_[node].dtype == DType::Bool ? Format::Int8 : fullFormatOf(problem_[node].dtype);
  }

  /// Whether the passes that use an operation work it out for themselves.
  [[nodiscard]] bool isFused(int node) const {
    return !problem_[node].isInput() && valueOf(node) == none;
  }

  int addValue(Value value) {
    values_.push_back(std::move(value));
    return static_cast<int>(values_.size()) - 1;
  }

  [[nodiscard]] Load loadOf(int value) const {
    const Layout& layout = values_[value].layout;
    return {value, layout, flatView(layout.size)};
  }

  /// The constant or the copy of an operation that is like this one, if there is one.
  [[nodiscard]] int findCopy(const Value& like) const {
    for (const int copy : copies_[like.operation]) {
      const Value& other = values_[copy];
      if (other.kind == like.kind && other.derivation == like.derivation &&
          other.layout.rowLength == like.layout.rowLength &&
          other.layout.format == like.layout.format) {
        return copy;
      }
    }
    return none;
  }

  int constantOf(int node, int rowLength, Derivation derivation = {}, int weightsOf = none) {
    int size = derivation.view ? derivation.view->size() : problem_[node].size;
    if (derivation.form == shader::WeightForm::Winograd) size = size / 9 * 16;
    const Format format =
        weightsOf == none ? fullFormatOf(problem_[node].dtype) : problem_[weightsOf].weightsFormat;
    Value constant{Kind::Constant, node,
                   uploadLayout(size, rowLength, format, program_.options().limits),
                   std::move(derivation), weightsOf};
    if (problem_[node].isExcerpt) program_.applied.add(Optimization::Excerpts);
    if (format != fullFormatOf(problem_[node].dtype)) {
      program_.applied.add(Optimization::CompactWeights);
    }
    const int known = findCopy(constant);
    return known == none ? copies_[node].emplace_back(addValue(std::move(constant))) : known;
  }

  /// The operation whose elements a load reads, and the view through which it does.
  [[nodiscard]] std::pair<int, View> sourceOf(int node) const {
    if (!isFused(node) || problem_[node].isExcerpt) return {node, flatView(problem_[node].size)};
    return {problem_.inputs(node)[0], *problem_[node].as<View>()};
  }

  /// A host input can be uploaded in whichever rows align with its reader's.
  [[nodiscard]] int uploadRowLength(int source, const View& view, int rowLength) const {
    const Operation& node = problem_[source];
    const bool fitsTexture = rowLength > 1 && rowLength <= node.size && rowLength <= 1 << 20;
    const bool aligns = fitsTexture && shader::alignRows(view, rowLength, {node.size, rowLength});
    return aligns ? rowLength : node.rowLength;
  }

  Term loadTerm(int node, int rowLength) {
    auto [source, view] = sourceOf(node);
    const DType dtype = problem_[node].dtype;
    if (problem_[source].origin == Origin::Scalar && !view.isPadded()) {
      return {.kind = Term::Kind::Constant, .dtype = dtype, .source = source};
    }
    int value = valueOf(source);
    if (value == none) value = constantOf(source, uploadRowLength(source, view, rowLength));
    return {.kind = Term::Kind::Load,
            .dtype = dtype,
            .load = {value, values_[value].layout, std::move(view)}};
  }

  /// Those of a sum or a product are put in one order, so that a + b and b + a share a program.
  [[nodiscard]] std::vector<int> argumentsOf(int node, Operator op) const {
    std::vector<int> inputs(problem_.inputs(node).begin(), problem_.inputs(node).end());
    const auto weightOf = [&](int input) {
      if (isFused(input) && !problem_[input].as<View>()) return 2;
      return problem_[input].origin == Origin::Scalar ? 0 : 1;
    };
    const bool commutes = op == Operator::Add || op == Operator::Multiply;
    if (commutes && weightOf(inputs[0]) < weightOf(inputs[1])) std::swap(inputs[0], inputs[1]);
    return inputs;
  }

  int addTerm(Draft& expression, int index) {
    std::vector<int>& nodes = expression.nodes;
    const auto known = std::ranges::find(nodes, index);
    if (known != nodes.end()) return static_cast<int>(known - nodes.begin());
    const Operation& node = problem_[index];
    Term term{Term::Kind::StageResult, node.dtype};
    if (!isFused(index) || node.as<View>()) {
      term = loadTerm(index, expression.rowLength);
    } else if (const auto* elementwise = node.as<Elementwise>()) {
      term.kind = Term::Kind::Operation;
      term.op = elementwise->op;
      std::ranges::transform(argumentsOf(index, term.op), term.arguments.begin(),
                             [&](int input) { return addTerm(expression, input); });
    }
    if (isFused(index)) operations_.push_back(index);
    expression.terms.push_back(std::move(term));
    nodes.push_back(index);
    return static_cast<int>(nodes.size()) - 1;
  }

  Expression expressionOf(int node, int rowLength) {
    Draft expression{rowLength};
    addTerm(expression, node);
    return std::move(expression.terms);
  }

  /// Calls `visit` for the operations at the edge of an expression: its loads and its anchor.
  void forEachEdge(int node, std::vector<int>& seen, const auto& visit) const {
    if (std::ranges::find(seen, node) != seen.end()) return;
    seen.push_back(node);
    if (!isFused(node) || !problem_[node].as<Elementwise>()) return visit(node);
    for (const int input : problem_.inputs(node)) forEachEdge(input, seen, visit);
  }

  /// Gives the pass's output, a temporary.
  int addPass(shader::Part part, int size, Format format, int node, int anchor) {
    const Layout layout =
        resultLayout(size, part.rowLength, part.tile(), format, program_.options().limits);
    const int output = addValue({Kind::Temporary, node, layout});
    program_.passes.push_back(
        {.body = std::make_shared<shader::Pass>(shader::Pass{{std::move(part)}, layout}),
         .outputs = {output},
         .rows = {0, layout.rows()},
         .operations = std::exchange(operations_, {}),
         .ranking = anchor == none ? nullptr : treatments_[anchor].ranking});
    return output;
  }

  static bool suits(const Load& load, const shader::Operand& operand) {
    if (load.view.isPrefix() && load.layout.rowLength == operand.rowLength) return true;
    const auto rows = shader::alignRows(load.view, operand.rowLength, load.layout);
    return rows && !load.view.isPadded() &&
           (operand.access == Access::Rows || shader::keepsMatrices(*rows, operand.matrixRows));
  }

  /// Gives a load that suits an operand which is read by rows, copying `term` if it does not.
  Load rowsOf(const Term& term, int node, const shader::Operand& operand, int size) {
    if (term.kind == Term::Kind::Load && suits(term.load, operand)) return term.load;
    const Format format = node == none ? fullFormatOf(term.dtype) : formatOf(node);
    int copy = node == none
                   ? none
                   : findCopy({Kind::Temporary, node, {size, operand.rowLength, 1, format}});
    if (copy == none) {
      copy =
          addPass({.epilogue = {term}, .rowLength = operand.rowLength}, size, format, node, none);
      if (node != none) copies_[node].push_back(copy);
    }
    return loadOf(copy);
  }

  Expression lowerOperand(int anchor, const shader::Operand& operand) {
    const int node = problem_.inputs(anchor)[operand.origin.index];
    const bool isWeights = operand.origin.index == problem_.weightsInputOf(anchor) &&
                           problem_.hostWeightsOf(anchor) != none && valueOf(node) == none;
    if (!isWeights && !operand.isByRows()) return expressionOf(node, operand.rowLength);
    Term term{Term::Kind::Load, problem_[node].dtype};
    auto [source, view] = sourceOf(node);
    if (valueOf(source) != none || view.size() > 2 * problem_[source].size) {
      term.load = rowsOf(loadTerm(node, operand.rowLength), node, operand, problem_[node].size);
      return {term};
    }
    // What comes from the host is repacked on its way to the device, once.
    Derivation derivation{.form = operand.form};
    if (source != node) derivation.view = std::move(view);
    const bool keepsValues = isWeights && operand.form == shader::WeightForm::AsItIs;
    const int rowLength =
        operand.access == Access::Elements ? problem_[node].rowLength : operand.rowLength;
    term.load =
        loadOf(constantOf(source, rowLength, std::move(derivation), keepsValues ? anchor : none));
    return {term};
  }

  /// Lowers all but the last of an anchor's stages, and gives the last without its epilogue.
  shader::Part lowerStages(int anchor) {
    const shader::Stages& stages = treatments_[anchor].stages;
    std::vector<int> results;
    for (const shader::Stage& stage : stages) {
      shader::Part part{&stage};
      for (const shader::Operand& operand : stage.operands) {
        const int index = operand.origin.index;
        if (!operand.origin.isStage) {
          part.operands.push_back(lowerOperand(anchor, operand));
          continue;
        }
        Term term{
            .kind = Term::Kind::Load, .dtype = stages[index].dtype, .load = loadOf(results[index])};
        if (operand.view) term.load.view = *operand.view;
        if (operand.isByRows()) term.load = rowsOf(term, none, operand, term.load.view.size());
        part.operands.push_back({term});
      }
      if (&stage == &stages.back()) return part;
      // What passes between stages, such as partial sums, always keeps all its bits.
      const Format format = fullFormatOf(stage.dtype);
      part.rowLength = stage.rowLength > 0 ? stage.rowLength : 4;
      part.epilogue = {{Term::Kind::StageResult, stage.dtype}};
      operations_.push_back(anchor);
      results.push_back(addPass(std::move(part), stage.size, format, none, anchor));
    }
    fail(nameOf(problem_[anchor].primitive), " has no stages");
  }

  int lowerRoot(int root) {
    const Operation& node = problem_[root];
    int anchor = none;
    int inherited = 0;
    std::vector<int> seen;
    forEachEdge(root, seen, [&](int edge) {
      if (isFused(edge) && problem_[edge].isAnchor()) {
        anchor = edge;
      } else if (valueOf(edge) != none && inherited == 0 && problem_[edge].size == node.size) {
        inherited = values_[valueOf(edge)].layout.rowLength;
      }
    });
    shader::Part part = anchor == none ? shader::Part{} : lowerStages(anchor);
    part.rowLength = part.stage ? part.stage->rowLength : 0;
    for (const int choice : {wantedRowLengths_[root], inherited, node.rowLength}) {
      if (part.rowLength == 0) part.rowLength = choice;
    }
    part.epilogue = expressionOf(root, part.rowLength);
    const int value = addPass(std::move(part), node.size, formatOf(root), root, anchor);
    if (node.mustBeStored()) values_[value].kind = Kind::Export;
    if (node.grows() && program_.options().allows(Optimization::Growth)) leaveRoom(values_[value]);
    return value;
  }

  /// Gives the last pass's output a layout to which rows can be added, if the device has one.
  void leaveRoom(Value& value) {
    const auto layout = growingLayout(value.layout, program_.options().limits);
    if (!layout) return;
    program_.passes.back().body->output = value.layout = *layout;
    value.keptRows = problem_[problem_.inputs(value.operation)[0]].size / layout->rowLength;
  }

  Program& program_;
  const Problem& problem_;
  std::vector<Treatment>& treatments_;
  std::vector<Value>& values_;
  std::vector<std::vector<int>> copies_;  ///< For each operation, its constants and its copies.
  std::vector<int> wantedRowLengths_;     ///< In which a user would read it best; 0 if none minds.
  std::vector<int> operations_;           ///< Of the pass that is being made.
};

}  // namespace

void lower(Program& program) { Lowering(program).run(); }

}  // namespace texel::plan
