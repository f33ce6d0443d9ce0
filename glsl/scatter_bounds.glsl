// How many indices are at least `slot`, given the `order` in which they descend.

int compute(int slot) {
  int low = 0, high = updateCount;
  WHILE(low < high) {
    int middle = (low + high) >> 1;
    if (indices(order(middle)) >= slot) low = middle + 1;
    else high = middle;
  }
  return low;
}
