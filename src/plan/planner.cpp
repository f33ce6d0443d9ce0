// Turns the roles of a subgraph's nodes into steps: chooses layouts, and adds copies where an
// operand is not stored the way that its stage reads it.
#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "plan/fusion.h"
#include "plan/layouts.h"
#include "plan/siblings.h"
#include "shader/fetch.h"

namespace texel::plan {
namespace {

using shader::Access;
using shader::Expression;
using shader::Load;
using shader::Term;

constexpr int none = -1;

constexpr int maxLoadsPerPart = 16;

View flatView(int size) { return {{{size, 1}}}; }

/// A tile's program is slow to compile. With a clip that changes nothing, a layer without an
/// activation shares that of a rectified one.
void endInClip(Expression& epilogue) {
  const Term& last = epilogue.back();
  const bool isSum = last.kind == Term::Kind::Operation && last.op == Operator::Add;
  if (!isSum || last.dtype != DType::Float32) return;
  const int sum = static_cast<int>(epilogue.size()) - 1;
  for (const float bound : {-INFINITY, INFINITY}) {
    epilogue.push_back({Term::Kind::Literal, DType::Float32, toWord(bound)});
  }
  epilogue.push_back({.kind = Term::Kind::Operation,
                      .dtype = DType::Float32,
                      .op = Operator::Clip,
                      .arguments = {sum, sum + 1, sum + 2}});
}

class Planner {
 public:
  Planner(const Subgraph& subgraph, std::vector<Role> roles, const Options& options)
      : graph_(subgraph),
        options_(options),
        roles_(std::move(roles)),
        results_(subgraph.size(), none) {}

  Plan run() && {
    for (int node = 0; node < graph_.size(); ++node) {
      if (roles_[node].isRoot) {
        results_[node] = planRoot(node);
      } else if (const auto layout = residentLayout(graph_[node]); layout && graph_.isReady(node)) {
        results_[node] = addSlot({Slot::Kind::Result, node, *layout});
      }
    }
    for (Draft& draft :
         joinSiblings(std::move(drafts_), options_.fuses ? options_.limits.targets : 1)) {
      addStep(std::move(draft));
    }
    return std::move(plan_);
  }

 private:
  /// An expression while it is built: `nodes[i]` is the node that term `i` stands for.
  struct Growing {
    int rowLength;
    Expression terms = {};
    std::vector<int> nodes = {};
  };

  /// Whether the passes that use a node work it out for themselves.
  [[nodiscard]] bool isInline(int node) const {
    return !graph_.isReady(node) && results_[node] == none;
  }

  int addSlot(Slot slot) {
    plan_.slots.push_back(std::move(slot));
    return static_cast<int>(plan_.slots.size()) - 1;
  }

  [[nodiscard]] Load wholeOf(int slot) const {
    const Layout& layout = plan_.slots[slot].layout;
    return {slot, layout, flatView(layout.size)};
  }

  /// The slot of a node's copy in rows of the given length, if one was made.
  [[nodiscard]] int findCopy(Slot::Kind kind, int node, int rowLength,
                             const std::optional<View>& view) const {
    const auto slot = std::ranges::find_if(plan_.slots, [&](const Slot& other) {
      return other.node == node && other.kind == kind && other.layout.rowLength == rowLength &&
             other.view == view;
    });
    return slot == plan_.slots.end() ? none : static_cast<int>(slot - plan_.slots.begin());
  }

  int uploadOf(int index, int rowLength, std::optional<View> view = {}) {
    if (const int slot = findCopy(Slot::Kind::Upload, index, rowLength, view); slot != none) {
      return slot;
    }
    const Node& node = graph_[index];
    const Layout layout =
        uploadLayout(view ? view->size() : node.size, rowLength, node.dtype, options_);
    return addSlot({Slot::Kind::Upload, index, layout, std::move(view)});
  }

  /// The node whose elements a load reads, and the view through which it does.
  [[nodiscard]] std::pair<int, View> sourceOf(int node) const {
    if (isInline(node)) return {graph_.inputs(node)[0], *graph_[node].as<View>()};
    return {node, flatView(graph_[node].size)};
  }

  /// A host node can be uploaded in whichever rows align with its reader's.
  [[nodiscard]] int uploadRowLength(int source, const View& view, int rowLength) const {
    const Node& node = graph_[source];
    const bool fitsTexture = rowLength > 1 && rowLength <= node.size && rowLength <= 1 << 20;
    const bool aligns = fitsTexture && shader::alignRows(view, rowLength, {node.size, rowLength});
    return aligns ? rowLength : node.rowLength;
  }

  Term loadTerm(int node, int rowLength) {
    auto [source, view] = sourceOf(node);
    const DType dtype = graph_[node].dtype;
    if (graph_[source].isHostScalar() && !view.isPadded()) {
      return {.kind = Term::Kind::Constant, .dtype = dtype, .source = source};
    }
    int slot = results_[source];
    if (slot == none) slot = uploadOf(source, uploadRowLength(source, view, rowLength));
    return {.kind = Term::Kind::Load,
            .dtype = dtype,
            .load = {slot, plan_.slots[slot].layout, std::move(view)}};
  }

  /// Those of a sum or a product are put in one order, so that a + b and b + a share a program.
  [[nodiscard]] std::vector<int> argumentsOf(int node, Operator op) const {
    std::vector<int> inputs(graph_.inputs(node).begin(), graph_.inputs(node).end());
    const auto weightOf = [&](int input) {
      if (isInline(input) && !graph_[input].as<View>()) return 2;
      return graph_[input].isHostScalar() ? 0 : 1;
    };
    const bool commutes = op == Operator::Add || op == Operator::Multiply;
    if (commutes && weightOf(inputs[0]) < weightOf(inputs[1])) std::swap(inputs[0], inputs[1]);
    return inputs;
  }

  int addTerm(Growing& expression, int index) {
    std::vector<int>& nodes = expression.nodes;
    const auto known = std::ranges::find(nodes, index);
    if (known != nodes.end()) return static_cast<int>(known - nodes.begin());
    const Node& node = graph_[index];
    Term term{Term::Kind::StageResult, node.dtype};
    if (!isInline(index) || node.as<View>()) {
      term = loadTerm(index, expression.rowLength);
    } else if (const auto* elementwise = node.as<Elementwise>()) {
      term.kind = Term::Kind::Operation;
      term.op = elementwise->op;
      std::ranges::transform(argumentsOf(index, term.op), term.arguments.begin(),
                             [&](int input) { return addTerm(expression, input); });
    }
    if (isInline(index)) fused_.push_back(index);
    expression.terms.push_back(std::move(term));
    nodes.push_back(index);
    return static_cast<int>(nodes.size()) - 1;
  }

  Expression expressionOf(int node, int rowLength) {
    Growing expression{rowLength};
    addTerm(expression, node);
    return std::move(expression.terms);
  }

  /// Calls `visit` for the nodes at the edge of an expression: its loads and its anchor.
  void forEachEdge(int node, std::vector<int>& seen, const auto& visit) const {
    if (std::ranges::find(seen, node) != seen.end()) return;
    seen.push_back(node);
    if (!isInline(node) || !graph_[node].as<Elementwise>()) return visit(node);
    for (const int input : graph_.inputs(node)) forEachEdge(input, seen, visit);
  }

  /// Gives the slot of the pass's output.
  int addPass(shader::Part part, int size, int rowLength, Format format, Slot::Kind kind,
              int node) {
    const Layout layout = resultLayout(size, rowLength, part.tile(), format, options_.limits);
    const int output = addSlot({kind, node, layout});
    drafts_.push_back({{{std::move(part)}, layout}, {output}, std::exchange(fused_, {})});
    return output;
  }

  void addStep(Draft draft) {
    Step step{.shader = shader::generate(draft.pass),
              .outputs = std::move(draft.outputs),
              .tile = draft.pass.parts[0].tile(),
              .fetches = 0,
              .nodes = std::move(draft.nodes)};
    for (const shader::Part& part : draft.pass.parts) {
      step.fetches += part.stage ? part.stage->fetches : maxLoadsPerPart;
    }
    for (const shader::Binding& sampler : step.shader.samplers) {
      plan_.slots[sampler.source].lastUse = static_cast<int>(plan_.steps.size());
    }
    plan_.steps.push_back(std::move(step));
  }

  static bool suits(const Load& load, const shader::Operand& operand) {
    if (load.view.isPrefix() && load.layout.rowLength == operand.rowLength) return true;
    return operand.access == Access::Rows && !load.view.isPadded() &&
           shader::alignRows(load.view, operand.rowLength, load.layout);
  }

  /// Gives a load that suits an operand which is read by rows, copying `term` if it does not.
  Load rowsOf(const Term& term, int node, const shader::Operand& operand, int size) {
    if (term.kind == Term::Kind::Load && suits(term.load, operand)) return term.load;
    int slot = node == none ? none : findCopy(Slot::Kind::Scratch, node, operand.rowLength, {});
    if (slot == none) {
      const Format format =
          node == none ? fullFormatOf(term.dtype) : formatOf(graph_[node], options_);
      slot =
          addPass({.epilogue = {term}}, size, operand.rowLength, format, Slot::Kind::Scratch, node);
    }
    return wholeOf(slot);
  }

  Expression planOperand(int node, const shader::Operand& operand) {
    if (operand.access != Access::Rows && operand.access != Access::StoredRows) {
      return expressionOf(node, operand.rowLength);
    }
    Term term{Term::Kind::Load, graph_[node].dtype};
    if (auto [source, view] = sourceOf(node);
        results_[source] == none && (source == node || view.size() <= 2 * graph_[source].size)) {
      // Weights are repacked on their way to the device, once.
      const auto repacking = source == node ? std::nullopt : std::optional(std::move(view));
      term.load = wholeOf(uploadOf(source, operand.rowLength, repacking));
    } else {
      term.load = rowsOf(loadTerm(node, operand.rowLength), node, operand, graph_[node].size);
    }
    return {term};
  }

  /// Plans all but the last of an anchor's stages, and gives the last without its epilogue.
  shader::Part planStages(int anchor) {
    const shader::Stages& stages = roles_[anchor].stages;
    std::vector<int> slots;
    for (const shader::Stage& stage : stages) {
      shader::Part part{&stage};
      for (const shader::Operand& operand : stage.operands) {
        const int index = operand.origin.index;
        if (!operand.origin.isStage) {
          part.operands.push_back(planOperand(graph_.inputs(anchor)[index], operand));
          continue;
        }
        Term term{
            .kind = Term::Kind::Load, .dtype = stages[index].dtype, .load = wholeOf(slots[index])};
        if (operand.access == Access::Rows || operand.access == Access::StoredRows) {
          term.load = rowsOf(term, none, operand, stages[index].size);
        }
        part.operands.push_back({term});
      }
      if (&stage == &stages.back()) return part;
      // What passes between stages, such as partial sums, always keeps all its bits.
      const Format format = fullFormatOf(stage.dtype);
      const int rowLength = stage.rowLength > 0 ? stage.rowLength : 4;
      part.epilogue = {{Term::Kind::StageResult, stage.dtype}};
      fused_.push_back(anchor);
      slots.push_back(
          addPass(std::move(part), stage.size, rowLength, format, Slot::Kind::Scratch, none));
    }
    fail(nameOf(graph_[anchor].primitive), " has no stages");
  }

  int planRoot(int root) {
    const Node& node = graph_[root];
    int anchor = none;
    int inherited = 0;
    std::vector<int> seen;
    forEachEdge(root, seen, [&](int edge) {
      if (isInline(edge) && !roles_[edge].stages.empty()) {
        anchor = edge;
      } else if (results_[edge] != none && inherited == 0 && graph_[edge].size == node.size) {
        inherited = plan_.slots[results_[edge]].layout.rowLength;
      }
    });
    shader::Part part = anchor == none ? shader::Part{} : planStages(anchor);
    int rowLength = part.stage ? part.stage->rowLength : 0;
    for (const int choice : {roles_[root].wantedRowLength, inherited, node.rowLength}) {
      if (rowLength == 0) rowLength = choice;
    }
    part.epilogue = expressionOf(root, rowLength);
    if (part.tile() > 1) endInClip(part.epilogue);
    return addPass(std::move(part), node.size, rowLength, formatOf(node, options_),
                   Slot::Kind::Result, root);
  }

  const Subgraph& graph_;
  const Options& options_;
  const std::vector<Role> roles_;
  std::vector<int> results_;  ///< For each node, the slot that holds it on the device.
  std::vector<int> fused_;    ///< The nodes of the pass that is being planned.
  std::vector<Draft> drafts_;
  Plan plan_;
};

}  // namespace

std::optional<Layout> residentLayout(const Node& node) {
  if (node.result && !node.result->isLost()) return node.result->layout;
  return node.rehearsed;
}

Plan makePlan(const Subgraph& subgraph, const std::vector<bool>& stored, const Options& options) {
  return Planner(subgraph, assignRoles(subgraph, stored, options), options).run();
}

}  // namespace texel::plan
