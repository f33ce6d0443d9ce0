// Takes four values down the tree of search_tree.glsl side by side, so that their fetches overlap.
// The leaf at which a value ends is the number of elements below it.

// For each value, which child of its node to go to: 1 to 5.
ivec4 children(Values value, Values a, Values b, Values c, Values d) {
  transposeTexels(a, b, c, d);
  return 1 + ivec4(IS_COUNTED(a, value)) + ivec4(IS_COUNTED(b, value)) +
         ivec4(IS_COUNTED(c, value)) + ivec4(IS_COUNTED(d, value));
}

ivec4 compute(int row, int column) {
  Values value = values(row, column);
  ivec3 start = treeRow(row);
  Values root = treeTexel(start, 0);
  ivec4 node = children(value, root, root, root, root);
  FOR_RANGE(level, 1, depth) {
    node = node * 5 + children(value, treeTexel(start, node.x), treeTexel(start, node.y),
                               treeTexel(start, node.z), treeTexel(start, node.w));
  }
  return min(node - nodes, axisLength);
}
