#pragma once

#include <cstring>

#include "core/dtype.h"

/// The build unrolls no loop unasked, for size. One over a tile must be, to keep it in registers.
#define TEXEL_UNROLL _Pragma("GCC unroll 12")
/// For a loop that is too short, or too scattered, to be worth the size of a vectorised twin.
#define TEXEL_AS_WRITTEN _Pragma("clang loop vectorize(disable) interleave(disable)")
/// For a loop whose arrays do not overlap, which spares it a check and a second form.
#define TEXEL_VECTORIZE _Pragma("clang loop vectorize(assume_safety) interleave(disable)")

/// The function that a module for relaxed SIMD exports; see bindings/relaxed_tiles.cpp.
#ifdef __wasm_relaxed_simd__
#define TEXEL_ENTRY [[clang::export_name("entry")]]
#else
#define TEXEL_ENTRY
#endif

namespace texel::host {

/// Four lanes in one SIMD register.
using Floats = float __attribute__((vector_size(16)));
using Words = Word __attribute__((vector_size(16)));

/// `Lanes` is a vector, or a single element.
template <typename Lanes>
inline constexpr int countOf = sizeof(Lanes) / 4;

template <typename Lanes = Floats>
Lanes load(const void* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

inline Floats splat(float x) { return Floats{x, x, x, x}; }

void store(void* to, auto lanes) { std::memcpy(to, &lanes, sizeof lanes); }

inline float multiplyAdd(float a, float b, float sum) { return a * b + sum; }

inline Floats multiplyAdd(Floats a, Floats b, Floats sum) {
#ifdef __wasm_relaxed_simd__
  return __builtin_wasm_relaxed_madd_f32x4(a, b, sum);
#else
  return a * b + sum;
#endif
}

/// In WebAssembly, memcpy is a call into the engine, which takes longer than a short row does. The
/// last vector overlaps the one before it, here and in other loops, where the count is uneven.
inline void copyWords(const Word* from, int count, Word* to) {
  if (count < 4) {
    if (count == 0) return;
    to[0] = from[0];
    to[count / 2] = from[count / 2];
    to[count - 1] = from[count - 1];
    return;
  }
  for (int i = 0; i < count - 4; i += 4) store(to + i, load<Words>(from + i));
  store(to + count - 4, load<Words>(from + count - 4));
}

inline void fillWords(Word word, int count, Word* to) {
  if (count < 4) {
    if (count > 0) to[0] = to[count / 2] = to[count - 1] = word;
    return;
  }
  const Words words = Words{} + word;
  for (int i = 0; i < count - 4; i += 4) store(to + i, words);
  store(to + count - 4, words);
}

}  // namespace texel::host
