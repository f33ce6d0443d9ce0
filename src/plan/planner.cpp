// Turns the roles of a subgraph's nodes into passes: chooses layouts, and adds copies where an
// operand is not stored the way that its stage reads it.
#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "plan/assembly.h"
#include "plan/folding.h"
#include "plan/formats.h"
#include "plan/fusion.h"
#include "plan/host_inputs.h"
#include "plan/in_place.h"
#include "plan/layouts.h"
#include "plan/rooms.h"
#include "plan/scaling.h"
#include "plan/siblings.h"
#include "shader/fetch.h"

namespace texel::plan {
namespace {

using shader::Access;
using shader::Expression;
using shader::Load;
using shader::Term;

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
  Planner(const Subgraph& subgraph, const std::vector<bool>& stored, const Options& options,
          const Decisions* precedent)
      : graph_(subgraph),
        stored_(stored),
        options_(options),
        precedent_(precedent),
        choices_(chooseSchedules(subgraph, stored, options, precedent)),
        roles_(assignRoles(subgraph, stored, choices_, options)),
        formats_(chooseFormats(subgraph, options)),
        results_(subgraph.size(), none) {}

  Plan run(ShaderCache* shaders) && {
    for (int node = 0; node < graph_.size(); ++node) {
      if (roles_[node].isRoot) {
        results_[node] = planRoot(node);
        const auto* concat = graph_[node].as<Concat>();
        if (concat && options_.fuses) concat->grows ? letGrow(node) : tryInPlace(node);
      } else if (const auto layout = residentLayout(graph_[node]); layout && graph_.isReady(node)) {
        results_[node] = addSlot({Slot::Kind::Result, node, *layout});
      }
    }
    for (Slot& slot : slots_) {
      slot.isKept =
          slot.kind == Slot::Kind::Result && (stored_[slot.node] || graph_.isReady(slot.node));
    }
    Plan plan{std::move(slots_), {}, precedent_ ? *precedent_ : Decisions(graph_.size())};
    for (int node = 0; node < graph_.size(); ++node) {
      plan.decisions[node].schedule = choices_[node].schedule;
    }
    if (options_.fuses) {
      drafts_ = foldPasses(joinSiblings(std::move(drafts_), options_.limits.targets), plan,
                           options_.profile, precedent_ != nullptr);
    }
    assemble(plan, std::move(drafts_), options_.profile, shaders);
    assignRooms(plan, options_.limits);
    return plan;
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
    slots_.push_back(std::move(slot));
    return static_cast<int>(slots_.size()) - 1;
  }

  [[nodiscard]] Load wholeOf(int slot) const {
    const Layout& layout = slots_[slot].layout;
    return {slot, layout, flatView(layout.size)};
  }

  /// The slot that is like this one, if there is one.
  [[nodiscard]] int findSlot(const Slot& like) const {
    const auto slot = std::ranges::find_if(slots_, [&](const Slot& other) {
      return other.node == like.node && other.kind == like.kind && other.recipe == like.recipe &&
             other.layout.rowLength == like.layout.rowLength &&
             other.layout.format == like.layout.format;
    });
    return slot == slots_.end() ? none : static_cast<int>(slot - slots_.begin());
  }

  int uploadOf(int node, int rowLength, Format format, Recipe recipe = {}) {
    int size = recipe.view ? recipe.view->size() : graph_[node].size;
    if (recipe.form == shader::WeightForm::Winograd) size = size / 9 * 16;
    Slot slot{Slot::Kind::Upload, node, uploadLayout(size, rowLength, format, options_.limits),
              std::move(recipe)};
    const int known = findSlot(slot);
    return known == none ? addSlot(std::move(slot)) : known;
  }

  /// The node whose elements a load reads, and the view through which it does.
  [[nodiscard]] std::pair<int, View> sourceOf(int node) const {
    if (!isInline(node) || isExcerpt(graph_, node)) return {node, flatView(graph_[node].size)};
    return {graph_.inputs(node)[0], *graph_[node].as<View>()};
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
    if (slot == none) {
      slot = uploadOf(source, uploadRowLength(source, view, rowLength), fullFormatOf(dtype));
    }
    return {.kind = Term::Kind::Load,
            .dtype = dtype,
            .load = {slot, slots_[slot].layout, std::move(view)}};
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
    if (index == scaling_.product) return addTerm(expression, scaling_.anchor);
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
  int addPass(shader::Part part, int size, Format format, Slot::Kind kind, int node, int anchor) {
    const Layout layout = resultLayout(size, part.rowLength, part.tile(), format, options_.limits);
    const int output = addSlot({kind, node, layout});
    drafts_.push_back({{{std::move(part)}, layout},
                       {output},
                       std::exchange(fused_, {}),
                       anchor == none ? nullptr : choices_[anchor].ranking});
    return output;
  }

  /// For the concat that has just been planned.
  void tryInPlace(int concat) {
    const int width = graph_[concat].size / graph_[concat].as<Concat>()->rows;
    if (drafts_.back().pass.output.rowLength != width) return;
    std::vector<Draft*> inputs;
    for (const int input : graph_.inputs(concat)) {
      if (!roles_[input].isRoot || stored_[input] || graph_.uses(input) > 1) return;
      const auto writer = std::ranges::find(drafts_, std::vector{results_[input]}, &Draft::outputs);
      if (writer->pass.surround) return;
      inputs.push_back(&*writer);
    }
    const auto layout = writeInPlace(drafts_.back(), inputs, options_);
    if (!layout) return;
    slots_[results_[concat]].layout = *layout;
    for (Draft* input : inputs) {
      input->outputs = {results_[concat]};
      input->nodes.push_back(concat);
    }
    drafts_.pop_back();
  }

  /// For the concat that has just been planned, which grows.
  void letGrow(int concat) {
    Slot& slot = slots_[results_[concat]];
    const auto layout = growingLayout(slot.layout, options_.limits);
    if (!layout) return;
    shader::Pass& pass = drafts_.back().pass;
    pass.output = slot.layout = *layout;
    slot.grows = true;
    const int old = graph_.inputs(concat)[0];
    pass.keptRows = graph_[old].size / layout->rowLength;
    slot.base = results_[old];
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
    const Format format = node == none ? fullFormatOf(term.dtype) : formats_[node];
    int slot = node == none
                   ? none
                   : findSlot({Slot::Kind::Scratch, node, {size, operand.rowLength, 1, format}});
    if (slot == none) {
      slot = addPass({.epilogue = {term}, .rowLength = operand.rowLength}, size, format,
                     Slot::Kind::Scratch, node, none);
    }
    return wholeOf(slot);
  }

  /// The host node of an anchor's weights, if they can be uploaded in any form.
  [[nodiscard]] int weightsOf(int anchor) const {
    const int source = hostWeightsOf(graph_, anchor);
    if (source == none) return none;
    return results_[graph_.inputs(anchor)[weightsInputOf(graph_[anchor])]] == none ? source : none;
  }

  Expression planOperand(int anchor, const shader::Operand& operand) {
    const int node = graph_.inputs(anchor)[operand.origin.index];
    const bool isWeights =
        operand.origin.index == weightsInputOf(graph_[anchor]) && weightsOf(anchor) != none;
    if (!isWeights && !operand.isByRows()) return expressionOf(node, operand.rowLength);
    Term term{Term::Kind::Load, graph_[node].dtype};
    auto [source, view] = sourceOf(node);
    if (results_[source] != none || view.size() > 2 * graph_[source].size) {
      term.load = rowsOf(loadTerm(node, operand.rowLength), node, operand, graph_[node].size);
      return {term};
    }
    // What comes from the host is repacked on its way to the device, once.
    Recipe recipe{.factors = isWeights ? scaling_.factors : none, .form = operand.form};
    if (source != node) recipe.view = std::move(view);
    const bool keepsValues = isWeights && recipe.form == shader::WeightForm::AsItIs;
    const Format format =
        keepsValues ? weightsFormatOf(graph_[source], options_) : fullFormatOf(term.dtype);
    const int rowLength =
        operand.access == Access::Elements ? graph_[node].rowLength : operand.rowLength;
    term.load = wholeOf(uploadOf(source, rowLength, format, std::move(recipe)));
    return {term};
  }

  /// Plans all but the last of an anchor's stages, and gives the last without its epilogue.
  shader::Part planStages(int anchor) {
    const shader::Stages& stages = choices_[anchor].stages;
    std::vector<int> slots;
    for (const shader::Stage& stage : stages) {
      shader::Part part{&stage};
      for (const shader::Operand& operand : stage.operands) {
        const int index = operand.origin.index;
        if (!operand.origin.isStage) {
          part.operands.push_back(planOperand(anchor, operand));
          continue;
        }
        Term term{
            .kind = Term::Kind::Load, .dtype = stages[index].dtype, .load = wholeOf(slots[index])};
        if (operand.view) term.load.view = *operand.view;
        if (operand.isByRows()) term.load = rowsOf(term, none, operand, term.load.view.size());
        part.operands.push_back({term});
      }
      if (&stage == &stages.back()) return part;
      // What passes between stages, such as partial sums, always keeps all its bits.
      const Format format = fullFormatOf(stage.dtype);
      part.rowLength = stage.rowLength > 0 ? stage.rowLength : 4;
      part.epilogue = {{Term::Kind::StageResult, stage.dtype}};
      fused_.push_back(anchor);
      slots.push_back(
          addPass(std::move(part), stage.size, format, Slot::Kind::Scratch, none, anchor));
    }
    fail(nameOf(graph_[anchor].primitive), " has no stages");
  }

  int planRoot(int root) {
    const Node& node = graph_[root];
    int anchor = none;
    int inherited = 0;
    std::vector<int> seen;
    forEachEdge(root, seen, [&](int edge) {
      if (isInline(edge) && !choices_[edge].stages.empty()) {
        anchor = edge;
      } else if (results_[edge] != none && inherited == 0 && graph_[edge].size == node.size) {
        inherited = slots_[results_[edge]].layout.rowLength;
      }
    });
    scaling_ = findScaling(graph_, roles_, anchor, seen, options_);
    shader::Part part = anchor == none ? shader::Part{} : planStages(anchor);
    part.rowLength = part.stage ? part.stage->rowLength : 0;
    for (const int choice : {roles_[root].wantedRowLength, inherited, node.rowLength}) {
      if (part.rowLength == 0) part.rowLength = choice;
    }
    part.epilogue = expressionOf(root, part.rowLength);
    if (part.tile() > 1) endInClip(part.epilogue);
    return addPass(std::move(part), node.size, formats_[root], Slot::Kind::Result, root, anchor);
  }

  const Subgraph& graph_;
  const std::vector<bool>& stored_;
  const Options& options_;
  const Decisions* precedent_;
  const std::vector<Choice> choices_;
  const std::vector<Role> roles_;
  const std::vector<Format> formats_;
  Scaling scaling_;           ///< Of the pass that is being planned.
  std::vector<int> results_;  ///< For each node, the slot that holds it on the device.
  std::vector<int> fused_;    ///< The nodes of the pass that is being planned.
  std::vector<Draft> drafts_;
  std::vector<Slot> slots_;
};

}  // namespace

std::optional<Layout> residentLayout(const Node& node) {
  if (node.result && !node.result->isLost()) return node.result->layout;
  return node.rehearsed;
}

Plan makePlan(const Subgraph& subgraph, const std::vector<bool>& stored, const Options& options,
              ShaderCache* shaders, const Decisions* precedent) {
  return Planner(subgraph, stored, options, precedent).run(shaders);
}

}  // namespace texel::plan
