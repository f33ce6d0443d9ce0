// Combines a slot's updates, which are a range of the sorted `order`. Each of the LEVELS holds the
// totals of blocks of 64 in the one below. Only blocks that lie wholly within the range are used,
// so nothing is ever subtracted, and one slot's infinity cannot reach another.

// Takes the entries `i` at both ends of [first, last) that fill no block, and leaves the range of
// the blocks between. The top level takes everything.
#define TAKE_ENDS(level, entry) { \
  int low = level < LEVELS ? min((first + 63) & ~63, last) : last; \
  int high = max(last & ~63, low); \
  FOR_RANGE(turn, first, low + last - high) { \
    int i = turn < low ? turn : turn - low + high; \
    total = COMBINE(total, entry); \
  } \
  first = low >> 6, last = high >> 6; \
}

Texel computeSlice(int slot, ivec2 place) {
  // The bounds are garbage past the end and in a trial draw, and must not make the loops long.
  int last = clamp(bounds(slot), 0, updateCount), first = clamp(bounds(slot + 1), 0, last);
  Texel total = Texel(SCALAR_FROM_BITS(identityBits));
  TAKE_ENDS(0, SLICE(updates, order(i)))
#if LEVELS > 0
  TAKE_ENDS(1, SLICE(level1, i))
#endif
#if LEVELS > 1
  TAKE_ENDS(2, SLICE(level2, i))
#endif
#if LEVELS > 2
  TAKE_ENDS(3, SLICE(level3, i))
#endif
#if LEVELS > 3
  TAKE_ENDS(4, SLICE(level4, i))
#endif
  return total;
}
