#include "engine/backup.h"

#include <algorithm>

namespace texel {
namespace {

/// Until a download is finished its elements lie in a buffer, so a round takes only so many of
/// them, besides the variables.
constexpr std::int64_t mostElementsInRound = 1 << 24;

/// A node like a leaf or a view of one, with only the host's copy of its elements.
NodeRef twinOf(const NodeRef& node) {
  if (!node) return {};
  NodeRef twin(new Node(Definition(*node)));
  for (NodeRef& input : twin->inputs) input = twinOf(input);
  if (twin->isLeaf()) storeOnHost(*twin, node->host());
  return twin;
}

Tensor twinOf(const Tensor& x) { return {twinOf(x.node), x.shape, x.dtype, twinOf(x.imaginary)}; }

/// The leaf that a variable is, or is a view of, once it has been computed.
NodeRef sourceOf(const NodeRef& node) {
  return node->as<View>() ? sourceOf(node->inputs[0]) : node;
}

bool allNodes(const Tensor& x, bool (*holds)(const Node&)) {
  return holds(*sourceOf(x.node)) && (!x.imaginary || holds(*sourceOf(x.imaginary)));
}

bool isComputed(const Backup::Variables::value_type& variable) {
  return allNodes(variable.second, [](const Node& node) { return node.isLeaf(); });
}

bool isSame(const NodeRef& node, const NodeRef& saved) {
  if (!node) return true;
  const View* view = node->as<View>();
  if (view) {
    return saved->as<View>() && *view == *saved->as<View>() &&
           isSame(node->inputs[0], saved->inputs[0]);
  }
  return node->host() && node->host() == saved->host();
}

}  // namespace

bool Backup::start(std::optional<Variables> variables, Timing timing) {
  Scheduler& scheduler = *engine_->scheduler();
  if (scheduler.isRehearsing() || scheduler.observedPlace) return false;
  std::vector<NodeRef> wanted;
  if (variables) {
    std::erase_if(*variables, [](const auto& variable) { return isLost(variable.second); });
    for (const auto& [id, value] : *variables) {
      forEachNode(value, [&](const NodeRef& node) { wanted.push_back(sourceOf(node)); });
    }
    // To finish work that has paused would freeze the page.
    const bool mayFlush = timing == Timing::Blocking || !scheduler.hasPaused();
    if (mayFlush && !std::ranges::all_of(*variables, isComputed)) engine_->flush(wanted);
    if (!std::ranges::all_of(*variables, isComputed)) return false;
  }
  const std::ptrdiff_t variableNodes = Subgraph(wanted, &Node::isLeaf).size();
  std::vector<NodeRef> kept = engine_->handles().nodes();
  if (timing != Timing::Blocking) {
    std::erase_if(kept, [&](const NodeRef& node) { return node->serial >= firstYoungSerial_; });
    // A crop is copied in place of its frame.
    engine_->unpin(findPinning(kept, 0, [](Node& node) { return !node.host(); }));
  }
  firstYoungSerial_ = Node().serial;
  wanted.insert(wanted.end(), kept.begin(), kept.end());

  downloads_.clear();
  const Subgraph subgraph(wanted, timing == Timing::Blocking ? &Node::isLeaf : &Node::isSettled);
  std::int64_t elements = 0;
  for (int index = 0; index < subgraph.size() && elements < mostElementsInRound; ++index) {
    const NodeRef node(&subgraph[index]);
    if (node->host() || !node->device()) continue;
    downloads_.emplace_back(node, scheduler.download(node, timing));
    if (index >= variableNodes && timing != Timing::Blocking) elements += node->size;
  }
  saving_ = std::move(variables);
  return true;
}

void Backup::finish(const Keep& keep) {
  const std::optional<Variables> variables = std::exchange(saving_, std::nullopt);
  for (const auto& [node, download] : std::exchange(downloads_, {})) {
    if (!node->host()) storeOnHost(*node, keep(*download, *node));
    ++engine_->scheduler()->tally["backups"];
  }
  if (!variables) return;
  Variables twins;
  for (const auto& [id, value] : *variables) {
    // One that was on both may have given up the host's copy since.
    if (!allNodes(value, [](const Node& node) { return node.host() != nullptr; })) return;
    twins.emplace(id, twinOf(value));
  }
  saved_ = std::move(twins);
}

void Backup::abandon() {
  downloads_.clear();
  saving_.reset();
}

Backup::Variables Backup::restore(const Variables& variables) const {
  const auto isToBeRestored = [&](const auto& each) {
    return saved_.contains(each.first) && isLost(each.second);
  };
  if (std::ranges::none_of(variables, isToBeRestored)) return {};
  Variables values;
  for (const auto& [id, value] : variables) {
    if (const auto saved = saved_.find(id); saved != saved_.end()) {
      const Tensor& old = saved->second;
      if (!isSame(value.node, old.node) || !isSame(value.imaginary, old.imaginary)) {
        values.emplace(id, twinOf(old));
      }
    } else if (!allNodes(value, [](const Node& node) { return *node.kernel == '\0'; })) {
      values.emplace(
          id, mapParts(value, [](const Tensor& part) { return leaf(part.shape, part.dtype); }));
    }
  }
  ++engine_->scheduler()->tally["restores"];
  return values;
}

}  // namespace texel
