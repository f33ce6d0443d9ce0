#include "graph/node.h"

namespace texel {
namespace {

Node* toDestroy = nullptr;
bool isDestroying = false;
std::uint64_t nodesMade = 0;

}  // namespace

NodeRef::NodeRef(Node* node) : node_(node) {
  if (node_) ++node_->references;
}

NodeRef::~NodeRef() {
  if (!node_ || --node_->references > 0) return;
  node_->nextToDestroy = std::exchange(toDestroy, node_);
  if (std::exchange(isDestroying, true)) return;
  while (toDestroy) delete std::exchange(toDestroy, toDestroy->nextToDestroy);
  isDestroying = false;
}

const char* nameOf(const Primitive& primitive) {
  return std::visit(
      []<typename Kind>(const Kind& kind) -> const char* {
        if constexpr (std::is_same_v<Kind, View>) {
          return "View";
        } else if constexpr (std::is_same_v<Kind, Elementwise>) {
          return infoOf(kind.op).name;
        } else {
          return Kind::name;
        }
      },
      primitive);
}

Node::Node(Definition definition) : Definition(std::move(definition)), serial(++nodesMade) {}

Derivatives& Node::derivatives() {
  if (!derivatives_) derivatives_ = std::make_unique<Derivatives>();
  return *derivatives_;
}

NodeRef workOf(const NodeRef& node) { return node->as<View>() ? node->inputs[0] : node; }

Tensor leaf(Shape shape, DType dtype) {
  const int size = sizeOf(shape);
  NodeRef node(new Node);
  node->dtype = dtype;
  node->size = size;
  node->rowLength = naturalRowLength(shape);
  return {.node = std::move(node), .shape = std::move(shape), .dtype = dtype};
}

Tensor record(Primitive primitive, std::vector<NodeRef> inputs, Shape shape, DType dtype) {
  Tensor tensor = leaf(std::move(shape), dtype);
  if (tensor.node->size == 0) {
    storeOnHost(*tensor.node, share(Buffer(0)));
  } else {
    tensor.node->primitive = std::move(primitive);
    tensor.node->inputs = std::move(inputs);
  }
  return tensor;
}

int claimNewNodes(std::span<const Tensor> outputs, const char* kernel) {
  std::vector<Node*> claimed;
  const auto claim = [&](Node* node, bool isPartial) {
    if (!node || node->isLeaf() || *node->kernel != '\0') return false;
    node->kernel = kernel;
    node->isPartial = isPartial;
    claimed.push_back(node);
    return true;
  };
  for (const Tensor& output : outputs) {
    for (Node* node : {output.node.get(), output.imaginary.get()}) {
      while (claim(node, false) && node->as<View>()) node = node->inputs[0].get();
    }
  }
  for (std::size_t next = 0; next < claimed.size();) {
    for (const NodeRef& input : claimed[next++]->inputs) claim(input.get(), true);
  }
  return static_cast<int>(claimed.size());
}

}  // namespace texel
