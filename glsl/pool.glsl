// The taps of max and average pooling; see window.glsl.

#define FOR_GROUPS { int group = column; IN_GROUP }
#define NOTHING Texel(SCALAR_FROM_BITS(identityBits))
#define BEGIN_TAP(tap)

#if AVERAGE
#define ENTER(row) float counts[TILE]; FOR_TILE(counts[i] = 0.0)
#define ADD_TAP(i, v, inside) tile[i] += v; counts[i] += float(inside)
#define FINISH(i) tile[i] = opDivide(tile[i], vec4(max(counts[i], 1.0)))
#else
#define ENTER(row)
#define ADD_TAP(i, v, inside) tile[i] = select(greaterThan(v, tile[i]), v, tile[i])
#define FINISH(i)
#endif
