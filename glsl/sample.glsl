// Samples images, one texel of a pixel's channels at a time. The file before this one says where:
//   locate(item, pixel, image, corner, fraction)  sets the last three for an output pixel: the
//                                                 input pixel, and how far past it the sample lies
//   pixelAt(image, pixel, column)                 reads an input pixel

Texel samplePixel(int item, int column) {
  int x = peelRow(item, outputWidth);
  int y = peelRow(item, outputHeight);
  int image = 0;
  ivec2 corner = ivec2(0);
  vec2 fraction = vec2(0);
  locate(item, ivec2(x, y), image, corner, fraction);
#define NEIGHBOR(right, down) pixelAt(image, corner + ivec2(right, down), column)
#if BILINEAR
  return blend(blend(NEIGHBOR(0, 0), NEIGHBOR(1, 0), fraction.x),
               blend(NEIGHBOR(0, 1), NEIGHBOR(1, 1), fraction.x), fraction.y);
#else
  return NEIGHBOR(0, 0);
#endif
}

#if ONE_CHANNEL
Scalar compute(int index) { return samplePixel(index, 0).x; }
#else
Texel compute(int row, int column) { return samplePixel(row, column); }
#endif
