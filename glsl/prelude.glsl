// The start of every fragment shader.

precision highp float;
precision highp int;

// Every size and scalar of the program; floats come as their bits. The first vector is the same in
// all programs. NaN and infinity come that way too, so that no compiler can fold them.
uniform ivec4 u[UNIFORM_VECTORS];

#define targetWidth u[0].x
#define firstLayer u[0].y
#define NAN intBitsToFloat(u[0].z)
#define INFINITY_BITS u[0].w
#define INFINITY intBitsToFloat(INFINITY_BITS)

// Counts up until a `break`. On Metal, each turn of a loop pays for a volatile store unless ANGLE
// can prove the loop finite, which takes this form and a bound that is a bare constant or uniform.
// A loop that always has a turn tests at its end: SwiftShader would run the body once more.
#define LOOP(i, first) for (int i = first; i < 0x40000000; ++i)
#define UNTIL(i, end) if (i + 1 >= (end)) break
#define FOR_RANGE(i, first, end) LOOP(i, first) if (i >= (end)) break; else
#define WHILE(condition) LOOP(turn, 0) if (!(condition)) break; else
