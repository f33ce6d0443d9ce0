// Which of a subgraph's inputs come from the host, and in what role. Plans depend on all of this.
#pragma once

#include "plan/plan.h"

namespace texel::plan {

bool isOnlyOnHost(const Subgraph& subgraph, int node);

/// Whether a node is a view of a small part of a large host array, such as one batch of a data set.
/// It is uploaded by itself, so where it starts is no part of a plan.
bool isExcerpt(const Subgraph& subgraph, int node);

/// Which input of a node is its weights: a filter, a product's right side, or a gather's table.
int weightsInputOf(const Node& node);

/// The host node that is all of a node's weights, or of which they are a view that is about as
/// large.
int hostWeightsOf(const Subgraph& subgraph, int reader);

/// The format in which a host node's elements are uploaded as weights.
Format weightsFormatOf(Node& node, const Options& options);

}  // namespace texel::plan
