#include "graph/residence.h"

#include "graph/node.h"

namespace texel {
namespace {

void dropRecipe(Node& node) {
  node.primitive = Leaf{};
  node.inputs.clear();
}

}  // namespace

Word Residence::firstWord() const {
  Word word = 0;
  host_->read(0, {&word, 1});
  return word;
}

void storeOnHost(Node& node, Elements elements) {
  withdrawPromise(node);
  node.host_ = std::move(elements);
  dropRecipe(node);
}

void storeOnDevice(Node& node, StorageRef storage) {
  node.planned_.reset();
  node.device_ = std::move(storage);
  dropRecipe(node);
}

void expectOnDevice(Node& node, const Layout& layout) { node.planned_ = layout; }

void withdrawPromise(Node& node) {
  if (node.isPromised()) node.planned_.reset();
}

void forgetLayout(Node& node) { node.planned_.reset(); }

void dropHostCopy(Node& node) { node.host_.reset(); }

const Buffer& bringOntoHeap(Node& node) {
  if (!node.host_->onHeap()) node.host_ = share(copyOf(*node.host_, node.size));
  return *node.host_->onHeap();
}

}  // namespace texel
