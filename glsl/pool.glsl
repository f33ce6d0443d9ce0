// The taps of max and average pooling; see window.glsl.

#define FOR_GROUPS { int group = column; IN_GROUP }
#define NOTHING Texel(SCALAR_FROM_BITS(identityBits))
#define BEGIN_TAP(tap)

#if AVERAGE
#define ENTER(row) mat2x4 counts = mat2x4(0)
#define ADD_TAP(sum, v, inside) sum += v; counts[i / 4][i % 4] += float(inside)
#define FINISH(sum) tile[i] = opDivide(sum, vec4(max(counts[i / 4][i % 4], 1.0)))
#else
#define ENTER(row)
#define ADD_TAP(most, v, inside) most = select(greaterThan(v, most), v, most)
#define FINISH(most) tile[i] = most
#endif
