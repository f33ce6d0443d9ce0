// The taps of a convolution; see window.glsl. Weights are [taps, channels, output channels]. A group
// is four channels, and the TAIL is the channels that fill no group.

#if SPLIT
// The sum is split by groups, and the result is [parts, partRows, output channels].
#define ENTER(row) \
  int firstGroup = row; \
  row = peelRow(firstGroup, partRows); \
  firstGroup *= partGroups; \
  int endGroup = min(firstGroup + partGroups, channels >> 2)
#else
#define ENTER(row) const int firstGroup = 0; int endGroup = channels >> 2
#endif

#if HAS_GROUPS
#define WHOLE_GROUPS LOOP(group, firstGroup) { const int lanes = 4; IN_GROUP UNTIL(group, endGroup); }
#else
#define WHOLE_GROUPS
#endif
#if TAIL > 0
#define FOR_GROUPS WHOLE_GROUPS if (firstGroup == 0) { const int lanes = TAIL; int group = channels >> 2; IN_GROUP }
#else
#define FOR_GROUPS WHOLE_GROUPS
#endif

#define NOTHING vec4(0)
#define WEIGHT_ROW(j) weightsAt(firstWeight, j, column)
#define BEGIN_TAP(tap) int firstWeight = (tap) * channels + group * 4; LOAD_WEIGHTS(WEIGHT_ROW)
#define ADD_TAP(sum, v, inside) ADD_PRODUCTS(sum, v)
#define FINISH(sum) tile[i] = sum
