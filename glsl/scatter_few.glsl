// Combines a slot's updates by looking at every index, of which there are few.

Texel computeSlice(int slot, ivec2 place) {
  Texel total = Texel(SCALAR_FROM_BITS(identityBits));
  FOR_RANGE(i, 0, updateCount) {
    if (indices(i) == slot) total = COMBINE(total, SLICE(updates, i));
  }
  return total;
}
