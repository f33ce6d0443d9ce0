#pragma once

#include <functional>
#include <memory>

#include "core/pause.h"
#include "ir/problem.h"

namespace texel::host {

/// Whether the loops may leave weights in this module's heap, which never shrinks.
enum class Heap : std::uint8_t {
  /// Weights stay, packed as the loops want them: all later work is the host's too.
  Keeps,
  /// Weights are there only while their layer runs: a device will hold them.
  Lends,
};

/// Puts on the host a ready node that is not there.
using Fetch = std::function<void(Node&)>;

class Interpreter;

/// Computes what the `needs` call for, as a device's plan would, a little at a time. It owns all
/// that it reads, and changes no node until `store`, so anything may happen to the graph while it
/// waits. No temporary outlives its last use, and the results have the same bits however it is
/// paused.
class Evaluation {
 public:
  /// None of the arguments is used afterwards.
  Evaluation(const Subgraph& subgraph, std::span<const plan::Need> needs, Heap heap,
             const Fetch& download = nullptr);
  Evaluation(Evaluation&&) noexcept;
  Evaluation& operator=(Evaluation&&) noexcept;
  ~Evaluation();

  /// Does pieces of well under a millisecond, and asks after each whether the time is up. Only one
  /// signal of a Fourier transform, or one row of millions of elements, takes longer. Says whether
  /// all is done. If it throws, for want of memory, the evaluation must be dropped.
  bool advance(const IsTimeUpAfter& isTimeUp);

  /// Once all is done, gives the exports to those nodes that are not yet computed.
  void store();

 private:
  std::unique_ptr<Interpreter> interpreter_;
};

/// An `Evaluation` in one go. It stores each export as soon as that is there, and downloads each
/// input when that is first read, so that such inputs need not all be on the host at once.
void evaluate(const Subgraph& subgraph, std::span<const plan::Need> needs, Heap heap,
              const Fetch& download = nullptr);

/// For work that is the host's for good, and of which only one node is wanted. Gives its elements.
const Buffer& evaluate(const NodeRef& node);

/// About how long `evaluate` takes on a laptop's core, with weights that the heap lends room to.
double estimateMicroseconds(const Subgraph& subgraph);

}  // namespace texel::host
