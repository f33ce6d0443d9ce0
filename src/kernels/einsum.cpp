// Einstein summation of one or two tensors. tfjs's tests fix the words of most errors here.
#include <algorithm>

#include "graph/elementwise.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "kernels/families.h"

namespace texel::kernels {
namespace {

constexpr int maxEllipsisAxes = 127;

/// An einsum operand: a tensor with a letter for each axis.
struct Labelled {
  Tensor tensor;
  std::string labels;

  /// Its axes in the order of the groups, with each group merged into one axis.
  [[nodiscard]] Tensor grouped(std::initializer_list<std::string> groups) const {
    std::vector<int> permutation;
    Shape shape;
    for (const std::string& group : groups) {
      shape.push_back(sizeOf(extents(group)));
      for (const char label : group) permutation.push_back(static_cast<int>(labels.find(label)));
    }
    return reshape(transpose(tensor, permutation), shape);
  }

  [[nodiscard]] Shape extents(const std::string& group) const {
    Shape shape;
    for (const char label : group) shape.push_back(tensor.shape[labels.find(label)]);
    return shape;
  }
};

/// The labels that are, or are not, among `others`.
std::string keep(std::string labels, const std::string& others, bool among = true) {
  std::erase_if(labels,
                [&](char label) { return (others.find(label) != std::string::npos) != among; });
  return labels;
}

Labelled sumUnneeded(const Labelled& x, const std::string& needed) {
  const std::string kept = keep(x.labels, needed);
  std::vector<int> axes;
  for (const char label : keep(x.labels, needed, false)) {
    axes.push_back(static_cast<int>(x.labels.find(label)));
  }
  return {reshape(sum(x.tensor, axes), x.extents(kept)), kept};
}

/// Contracts the labels that two operands share and nothing later needs, as one batched matmul.
Labelled contract(const Labelled& a, const Labelled& b, const std::string& needed) {
  const std::string shared = keep(a.labels, b.labels);
  for (const char label : shared) {
    const int expected = a.tensor.shape[a.labels.find(label)];
    const std::size_t axis = b.labels.find(label);
    require(b.tensor.shape[axis] == expected, "Expected dimension ", expected, " at axis ", axis,
            " of input shaped ", b.tensor.shape, ", but got dimension ", b.tensor.shape[axis]);
  }
  const std::string batch = keep(shared, needed);
  const std::string depth = keep(shared, needed, false);
  const std::string rows = keep(a.labels, shared, false);
  const std::string columns = keep(b.labels, shared, false);
  const Tensor left = a.grouped({batch, rows, depth});
  const Tensor right = b.grouped({batch, depth, columns});
  return {reshape(depth.empty() ? left * right : matmul(left, right),
                  joinShapes(a.extents(batch + rows), b.extents(columns))),
          batch + rows + columns};
}

/// The axes under an ellipsis are labelled from the last, with bytes that no equation has.
std::string ellipsisLabels(int count) {
  std::string labels;
  for (; count > 0; --count) labels += static_cast<char>(-count);
  return labels;
}

std::string withoutEllipsis(std::string term, int axes) {
  const std::size_t at = term.find("...");
  if (at != std::string::npos) term.replace(at, 3, ellipsisLabels(axes));
  require(term.find('.') == std::string::npos, "a term may have one ellipsis, and no other dots");
  return term;
}

bool isUnderEllipsis(char label) { return static_cast<signed char>(label) < 0; }

Labelled labelled(const Tensor& tensor, const std::string& term) {
  const std::string labels =
      withoutEllipsis(term, tensor.rank() + 3 - static_cast<int>(term.size()));
  require(std::ssize(labels) == tensor.rank(), "'", term, "' does not label shape ", tensor.shape);
  for (const char label : labels) {
    require(std::ranges::count(labels, label) == 1, "Found duplicate axes in input component ",
            term, ". Support for duplicate axes in input is not implemented yet.");
  }
  return {tensor, labels};
}

/// Broadcasts the axes under the operands' ellipses against each other, and gives their number.
int broadcastEllipses(std::vector<Labelled>& operands) {
  Shape common;
  for (const Labelled& x : operands) {
    common = broadcastShapes(common, x.extents(keep(x.labels, ellipsisLabels(maxEllipsisAxes))));
  }
  for (Labelled& x : operands) {
    Shape shape = x.tensor.shape;
    for (int axis = 0; const char label : x.labels) {
      if (isUnderEllipsis(label)) shape[axis] = common.end()[static_cast<signed char>(label)];
      ++axis;
    }
    x.tensor = broadcastTo(x.tensor, shape);
  }
  return static_cast<int>(common.size());
}

/// Without an arrow, the output has the ellipsis and then, in order, each label that occurs once.
std::string implicitOutput(const std::string& terms) {
  std::string output = "...";
  for (char label = 'A'; label <= 'z'; ++label) {
    if (std::ranges::count(terms, label) == 1) output += label;
  }
  return output;
}

Outputs einsum(const Call& call) {
  std::string equation = call.text("equation");
  std::erase(equation, ' ');
  require(std::ranges::none_of(equation, isUnderEllipsis), "the equation must be ASCII");
  const std::size_t arrow = equation.find("->");
  require(arrow == equation.rfind("->"), "Equation must contain exactly one arrow (\"->\").");
  std::string terms = equation.substr(0, arrow) + ',';
  const auto count = std::ranges::count(terms, ',');
  const bool isImplicit = arrow == std::string::npos;
  const auto isPlain = [](char c) { return (c >= 'A' && c <= 'z') || c == ',' || c == '.'; };
  require(
      !isImplicit || (count == std::ssize(call.inputs()) && std::ranges::all_of(terms, isPlain)),
      "Equations without an arrow must have one term of letters for each input, unlike '", equation,
      "'");
  require(count == std::ssize(call.inputs()), "Expected ", count, " input tensors, received ",
          call.inputs().size());
  require(count <= 2, "tfjs does not allow more than 2 input tensors");
  const std::string wanted = isImplicit ? implicitOutput(terms) : equation.substr(arrow + 2);

  std::vector<Labelled> operands;
  for (const Tensor& tensor : call.inputs()) {
    require(tensor.rank() <= maxEllipsisAxes, "shape ", tensor.shape, " has too many axes");
    operands.push_back(labelled(tensor, terms.substr(0, terms.find(','))));
    terms.erase(0, terms.find(',') + 1);
  }
  const int ellipsisAxes = broadcastEllipses(operands);
  const std::string output = withoutEllipsis(wanted, ellipsisAxes);
  require(ellipsisAxes == 0 || output != wanted, "the output must have an ellipsis too");

  const Labelled& first = operands.front();
  const Labelled& last = operands.back();
  const Labelled result = count == 1 ? sumUnneeded(first, output)
                                     : contract(sumUnneeded(first, last.labels + output),
                                                sumUnneeded(last, first.labels + output), output);
  requireVerbatim(keep(output, result.labels) == output, "Output subscripts contain the label ",
                  keep(output, result.labels, false), " not present in the input subscripts.");
  return {reshape(result.grouped({output}), result.extents(output))};
}

constexpr Kernel table[] = {{"Einsum", einsum}};

}  // namespace

Family einsumKernels() { return table; }

}  // namespace texel::kernels
