#pragma once

#include <cstdint>

namespace texel {

/// Every elementwise operator: its name, its number of operands, the types it computes on, the type
/// it gives, and the tfjs kernel that just applies it to `x`, or to `a` and `b`, if there is one.
/// Operator `Name` is `host::op::Name` on the host and `opName` in GLSL.
// clang-format off
#define TEXEL_OPERATORS(ROW)                           \
  ROW(Abs,          1, Numbers,  Same,  "")            \
  ROW(Acos,         1, Floats,   Same,  "Acos")        \
  ROW(Acosh,        1, Floats,   Same,  "Acosh")       \
  ROW(Add,          2, Numbers,  Same,  "Add")         \
  ROW(Asin,         1, Floats,   Same,  "Asin")        \
  ROW(Asinh,        1, Floats,   Same,  "Asinh")       \
  ROW(Atan,         1, Floats,   Same,  "Atan")        \
  ROW(Atan2,        2, Floats,   Same,  "Atan2")       \
  ROW(Atanh,        1, Floats,   Same,  "Atanh")       \
  ROW(BitwiseAnd,   2, Integers, Same,  "BitwiseAnd")  \
  ROW(Ceil,         1, Numbers,  Same,  "Ceil")        \
  ROW(Clip,         3, Numbers,  Same,  "")            \
  ROW(Cos,          1, Floats,   Same,  "Cos")         \
  ROW(Cosh,         1, Floats,   Same,  "Cosh")        \
  ROW(Divide,       2, Floats,   Same,  "RealDiv")     \
  ROW(Elu,          1, Floats,   Same,  "Elu")         \
  ROW(Equal,        2, Numbers,  Bool,  "Equal")       \
  ROW(Erf,          1, Floats,   Same,  "Erf")         \
  ROW(Exp,          1, Floats,   Same,  "Exp")         \
  ROW(Expm1,        1, Floats,   Same,  "Expm1")       \
  ROW(Floor,        1, Numbers,  Same,  "Floor")       \
  ROW(FloorDiv,     2, Numbers,  Same,  "FloorDiv")    \
  ROW(Greater,      2, Numbers,  Bool,  "")            \
  ROW(GreaterEqual, 2, Numbers,  Bool,  "")            \
  ROW(Hypot,        2, Floats,   Same,  "")            \
  ROW(IsFinite,     1, Floats,   Bool,  "IsFinite")    \
  ROW(IsInf,        1, Floats,   Bool,  "IsInf")       \
  ROW(IsNan,        1, Floats,   Bool,  "IsNan")       \
  ROW(Less,         2, Numbers,  Bool,  "")            \
  ROW(LessEqual,    2, Numbers,  Bool,  "")            \
  ROW(Log,          1, Floats,   Same,  "Log")         \
  ROW(Log1p,        1, Floats,   Same,  "Log1p")       \
  ROW(LogicalAnd,   2, Integers, Bool,  "LogicalAnd")  \
  ROW(LogicalNot,   1, Integers, Bool,  "LogicalNot")  \
  ROW(LogicalOr,    2, Integers, Bool,  "LogicalOr")   \
  ROW(Maximum,      2, Numbers,  Same,  "Maximum")     \
  ROW(Minimum,      2, Numbers,  Same,  "Minimum")     \
  ROW(Mod,          2, Numbers,  Same,  "Mod")         \
  ROW(Multiply,     2, Numbers,  Same,  "Multiply")    \
  ROW(Neg,          1, Numbers,  Same,  "Neg")         \
  ROW(NotEqual,     2, Numbers,  Bool,  "NotEqual")    \
  ROW(Pow,          2, Numbers,  Same,  "")            \
  ROW(Prelu,        2, Numbers,  Same,  "")            \
  ROW(Reciprocal,   1, Floats,   Same,  "Reciprocal")  \
  ROW(Round,        1, Numbers,  Same,  "Round")       \
  ROW(Rsqrt,        1, Floats,   Same,  "Rsqrt")       \
  ROW(Select,       3, Numbers,  Same,  "")            \
  ROW(Selu,         1, Floats,   Same,  "Selu")        \
  ROW(Sigmoid,      1, Floats,   Same,  "Sigmoid")     \
  ROW(Sign,         1, Numbers,  Same,  "Sign")        \
  ROW(Sin,          1, Floats,   Same,  "Sin")         \
  ROW(Sinh,         1, Floats,   Same,  "Sinh")        \
  ROW(Softplus,     1, Floats,   Same,  "Softplus")    \
  ROW(Sqrt,         1, Floats,   Same,  "Sqrt")        \
  ROW(Square,       1, Numbers,  Same,  "Square")      \
  ROW(Step,         2, Numbers,  Same,  "")            \
  ROW(Sub,          2, Numbers,  Same,  "Sub")         \
  ROW(Tan,          1, Floats,   Same,  "Tan")         \
  ROW(Tanh,         1, Floats,   Same,  "Tanh")        \
  ROW(ToBool,       1, Numbers,  Bool,  "")            \
  ROW(ToFloat,      1, Numbers,  Float, "")            \
  ROW(ToInt,        1, Numbers,  Int,   "")
// clang-format on

enum class Operator : std::int32_t {
#define TEXEL_ROW(name, ...) name,
  TEXEL_OPERATORS(TEXEL_ROW)
#undef TEXEL_ROW
};

/// An operator on `Floats` casts other operands. `Integers` are int32 and bool.
enum class Domain : std::uint8_t { Floats, Integers, Numbers };
enum class Result : std::uint8_t { Same, Bool, Int, Float };

struct OperatorInfo {
  const char* name;
  int arity;
  Domain domain;
  Result result;
};

inline constexpr OperatorInfo operatorTable[] = {
#define TEXEL_ROW(name, arity, domain, result, ...) {#name, arity, Domain::domain, Result::result},
    TEXEL_OPERATORS(TEXEL_ROW)
#undef TEXEL_ROW
};

constexpr const OperatorInfo& infoOf(Operator op) { return operatorTable[static_cast<int>(op)]; }

}  // namespace texel
