// How many elements of a sorted row are below a value, by bisection.

int compute(int index) {
  Value value = values(index);
  int start = index / rowValues * axisLength;
  int low = 0, high = axisLength;
  WHILE(low < high) {
    int middle = (low + high) >> 1;
    if (sorted(start + middle) IS_BELOW value) low = middle + 1;
    else high = middle;
  }
  return low;
}
