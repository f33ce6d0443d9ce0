/**
 * The artifacts of a graph model with the input `x`. Each node is `[name, op, ...inputs]`, and
 * `weights` has a float32 tensor under each name.
 */
export function graphModelOf(nodes, weights) {
  const entries = Object.entries(weights);
  const node = [['x', 'Placeholder'], ...entries.map(([name]) => [name, 'Const']), ...nodes].map(
    ([name, op, ...input]) => ({name, op, input, attr: {}}),
  );
  return {
    modelTopology: {node, versions: {}},
    weightSpecs: entries.map(([name, {shape}]) => ({name, shape, dtype: 'float32'})),
    weightData: Float32Array.from(entries.flatMap(([, tensor]) => [...tensor.dataSync()])).buffer,
  };
}
