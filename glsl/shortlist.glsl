// The indices of the best 16 items, in order, among `runSteps` texels of a row of x. If GROUPED,
// the row's candidates are only the listed `groups`, of eight texels each.

// Puts an item in its place among four that are in order, and leaves in it the one that drops out.
void insert(inout ivec4 keys, inout ivec4 indices, inout ivec2 item) {
  bvec4 yields = precedes(ivec4(item.x), ivec4(item.y), keys, indices);
  bvec4 follows = bvec4(false, yields.xyz);
  ivec2 dropped = yields.w ? ivec2(keys.w, indices.w) : item;
  keys = select(yields, select(follows, keys.xxyz, ivec4(item.x)), keys);
  indices = select(yields, select(follows, indices.xxyz, ivec4(item.y)), indices);
  item = dropped;
}

#define NTH(n, a, b, c, d) (n < 2 ? (n == 0 ? a : b) : (n == 2 ? c : d))

ivec4 compute(int line, int column) {
  int next = peel(line, runs) * runSteps;
  int last = min(next + runSteps, steps);
  ivec4 keys0 = ivec4(noItem.x), keys1 = keys0, keys2 = keys0, keys3 = keys0;
  ivec4 indices0 = ivec4(noItem.y), indices1 = indices0, indices2 = indices0, indices3 = indices0;
  // The last item that is wanted. It is the same for all of a run's fragments, to keep them in step.
  ivec2 bar = noItem;

  // The texel in hand, and a bit for each of its lanes that is still to be inserted.
  ivec4 keys = ivec4(0);
  int at = 0, waiting = 0;
  WHILE(waiting != 0 || next < last) {
    // Most texels hold nothing that passes the bar, and cost only a turn of this loop.
    WHILE(waiting == 0 && next < last) {
#if GROUPED
      at = laneOf(groups(line, next >> 5), (next >> 3) & 3) * 8 + (next & 7);
#else
      at = next;
#endif
      keys = select(lanesBelow(axisLength, at), orderKeys(x(line, at)), ivec4(lowestKey));
      ivec4 passes = ivec4(precedes(keys, at * 4 + ivec4(0, 1, 2, 3), ivec4(bar.x), ivec4(bar.y)));
      waiting = passes.x | passes.y << 1 | passes.z << 2 | passes.w << 3;
      next++;
    }
    int lowest = waiting & -waiting;
    int lane = (lowest >> 1) - (lowest >> 3);
    ivec2 item = waiting != 0 ? ivec2(laneOf(keys, lane), at * 4 + lane) : noItem;
    waiting -= lowest;
    insert(keys0, indices0, item);
    insert(keys1, indices1, item);
    insert(keys2, indices2, item);
    insert(keys3, indices3, item);
    bar = ivec2(NTH(lastColumn, keys0.w, keys1.w, keys2.w, keys3.w),
                NTH(lastColumn, indices0.w, indices1.w, indices2.w, indices3.w));
  }
  return NTH(column, indices0, indices1, indices2, indices3);
}
