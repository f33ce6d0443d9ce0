// Where a resized image's pixels come from; see sample.glsl, and Stretch for the arithmetic.

void locate(int item, ivec2 pixel, out int image, out ivec2 corner, out vec2 fraction) {
  ivec2 unit = ivec2(unitX, unitY);
  ivec2 remainder = ivec2(0);
  corner = floorRatio(pixel, ivec2(stepX, stepY), ivec2(startX, startY), unit, remainder);
  bvec2 isBetween = lessThan(uvec2(corner), uvec2(inputWidth - 1, inputHeight - 1));
  fraction = refinedQuotient(vec2(remainder * ivec2(isBetween)).xyxy, vec2(unit).xyxy).xy;
  corner = max(corner, 0);
  image = item;
}

Texel pixelAt(int image, ivec2 pixel, int column) {
  return images((image * inputHeight + pixel.y) * inputWidth + pixel.x, column);
}
