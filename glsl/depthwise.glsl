// The taps of a depthwise convolution; see window.glsl. Weights are [taps, channels].

#define ENTER(row)
#define FOR_GROUPS { int group = column; IN_GROUP }
#define NOTHING vec4(0)
#define BEGIN_TAP(tap) vec4 weight = weightsAt(tap, 0, group)
#define ADD_TAP(sum, v, inside) sum += weight * v
#define FINISH(sum) tile[i] = sum
