// Merges pairs of `sorted` runs of indices into a row of x. A fragment finds by bisection how many
// items of each run come before its own four, and merges on from there.

// A run that is short, or missing from the last pair, ends in items that lose to every element.
ivec2 itemAt(int line, int run, int place) {
  int index = laneOf(sorted(line * inputRuns + run, place >> 2), place & 3);
  bool exists = run < inputRuns && place < inputLength && within(index, axisLength);
  index = exists ? index : 0;
  ivec2 item = ivec2(laneOf(orderKeys(x(line, index >> 2)), index & 3), index);
  return exists ? item : noItem;
}

ivec4 compute(int line, int column) {
  int left = 2 * peel(line, runs), right = left + 1;
  int before = column * 4;
  int low = max(before - inputLength, 0), high = min(before, inputLength);
  WHILE(low < high) {
    int middle = (low + high) >> 1;
    if (precedes(itemAt(line, right, before - 1 - middle), itemAt(line, left, middle))) high = middle;
    else low = middle + 1;
  }

  ivec2 places = ivec2(low, before - low);
  ivec2 a = itemAt(line, left, places.x), b = itemAt(line, right, places.y);
  ivec3 merged = ivec3(0);
  for (int lane = 0; lane < 3; ++lane) {
    bool takesRight = precedes(b, a);
    merged = ivec3(merged.yz, takesRight ? b.y : a.y);
    places += ivec2(!takesRight, takesRight);
    ivec2 next = itemAt(line, takesRight ? right : left, takesRight ? places.y : places.x);
    if (takesRight) b = next;
    else a = next;
  }
  return ivec4(merged, earlierOf(a, b).y);
}
