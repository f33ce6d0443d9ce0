// Running totals along rows. If a row HAS_BLOCKS of `blockSteps` texels, `carried` holds the total
// of all that comes before each.

// A texel's lanes in the order of the scan, or back again.
Texel inOrder(Texel lanes) { return reversed == 0 ? lanes : lanes.wzyx; }

Texel compute(int row, int column) {
  Scalar identity = SCALAR_FROM_BITS(identityBits);
  int ownBlock = column / blockSteps;
  int direction = 1 - 2 * reversed;
  int first = ownBlock * blockSteps + reversed * (blockSteps - 1);

  // The last turn leaves this fragment's texel in `own`, and all earlier ones in `before`.
  Texel before = Texel(identity), own = Texel(identity);
  LOOP(i, 0) {
    int at = first + i * direction;
    before = COMBINE(before, own);
    own = select(lanesBelow(axisLength, at), x(row, at), Texel(identity));
    if (at == column) break;
  }
  before = COMBINE(before, before.zwxy);
  before = COMBINE(before, before.yxwz);
#if HAS_BLOCKS
  before = COMBINE(Texel(laneOf(carried(row, ownBlock >> 2), ownBlock & 3)), before);
#endif

  own = inOrder(own);
  if (exclusive != 0) own = Texel(identity, own.xyz);
  own = COMBINE(Texel(identity, own.xyz), own);
  own = COMBINE(Texel(identity, identity, own.xy), own);
  return inOrder(COMBINE(before, own));
}
