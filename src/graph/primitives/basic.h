#pragma once

#include "graph/operators.h"
#include "graph/primitives/flag.h"

namespace texel {

/// Has its elements already, on the host or on a device.
struct Leaf {
  static constexpr auto name = "Leaf";
};

/// Stands for an argument of a captured function, and has no elements.
struct Placeholder {
  static constexpr auto name = "Placeholder";
};

/// Inputs have the output's size, but for scalars on the host, which apply to every element.
/// Select takes its condition last.
struct Elementwise {
  static constexpr auto name = "Elementwise";
  Operator op;
};

/// Its input, four elements to a texel with no gaps: what a canvas or an app's texture expects.
struct Export {
  static constexpr auto name = "Export";
};

/// The int32 values 0, 1, 2 and so on.
struct Iota {
  static constexpr auto name = "Iota";
};

/// Joins matrices of `rows` rows each, side by side.
struct Concat {
  static constexpr auto name = "Concat";
  static constexpr int maxInputs = 8;
  int rows;
  Flag grows = false;  ///< See `concatOrGrow`.
};

/// [outer, length, inner] to [outer, inner], by Add, Multiply, Maximum or Minimum.
struct Reduce {
  static constexpr auto name = "Reduce";
  Operator op;
  int outer;
  int length;
  int inner;
};

/// [batch, rows, depth] times [batch, depth, columns]. A transposed input has its last two axes
/// the other way round.
struct MatMul {
  static constexpr auto name = "MatMul";
  int batch;
  int rows;
  int depth;
  int columns;
  Flag transposeA;
  Flag transposeB;
};

}  // namespace texel
