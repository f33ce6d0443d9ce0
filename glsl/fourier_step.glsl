// One step of Stockham's algorithm: joins spectra of `span` points, `radix` at a time. Those that
// are joined lie `stride` points apart, and the results end up in order.

vec4 compute(int row, int column) {
  int period = span * radix;
  int pair = row;
  int group = peel(pair, workLength);
  int k = peel(group, period);
  int first = pair * workLength + group * span + int(uint(k) % uint(span));

  vec2 root = unitRoot(k, period);
  vec2 power = vec2(1, 0);
  vec4 sum = points(first, 0);
  int turn = 0;
  LOOP(j, 1) {
    turn += turn + k < period ? k : k - period;
    power = complexProduct(power, root);
    // Each product adds an error, so a large radix starts afresh now and then.
    if ((j & 7) == 0) power = unitRoot(turn, period);
    sum += complexProduct(points(first + j * stride, 0), power);
    UNTIL(j, radix);
  }
  return sum;
}
