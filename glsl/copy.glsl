#version 300 es
// Copies a 2D texture, on a device whose blit into a layer of an array is faulty.

uniform highp sampler2D s0;
layout(location = 0) out highp vec4 target;

void main() { target = texelFetch(s0, ivec2(gl_FragCoord.xy), 0); }
