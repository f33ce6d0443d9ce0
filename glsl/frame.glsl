// The frame of every program. A fragment stands for one position of the output's storage, and
// `finish` writes that texel of some consecutive rows, one to each render target.

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  int block = min(pixel.y * targetWidth + pixel.x, lastPosition);
  int column = peelPosition(block, outputTexelsPerRow);
  finish(block * outputLayers + firstLayer, column);
}
