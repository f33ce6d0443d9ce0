// Kernels that reshape, permute, pad, repeat and join. Most are views, and cost no pass.
#include "graph/movement.h"

#include "graph/growth.h"
#include "kernels/families.h"

namespace texel::kernels {
namespace {

Outputs expandDims(const Call& call) {
  Tensor x = call.input("input");
  x.shape.insert(x.shape.begin() + normalizeAxis(call.integer("dim"), x.rank() + 1), 1);
  return {x};
}

Outputs reverseKernel(const Call& call) {
  const Tensor x = call.input("x");
  if (x.rank() == 0) return {x};
  std::vector<bool> isReversed(x.rank(), !call.has("dims"));
  if (call.has("dims")) {
    for (const int axis : call.integers("dims")) isReversed[normalizeAxis(axis, x.rank())] = true;
  }
  Tensor result = x;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (isReversed[axis]) result = reverse(result, axis);
  }
  return {result};
}

Outputs tile(const Call& call) {
  const Tensor x = call.input("x");
  const std::vector<int> repeats = call.integers("reps", x.rank());
  Shape single;
  Shape repeated;
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    single.insert(single.end(), {1, x.shape[axis]});
    repeated.insert(repeated.end(), {repeats[axis], x.shape[axis]});
    shape.push_back(sizeOf({repeats[axis], x.shape[axis]}));
  }
  return {reshape(broadcastTo(reshape(x, single), repeated), shape)};
}

std::vector<int> amountsOf(const Call& call, Key key, int axes) {
  std::vector<int> amounts = call.integers(key, 2 * axes);
  for (const int amount : amounts) {
    require(amount >= 0, key.name, " must not be negative: ", amounts);
  }
  return amounts;
}

Outputs padKernel(const Call& call) {
  Tensor x = call.input("x");
  const std::vector<int> amounts = amountsOf(call, "paddings", x.rank());
  const double value = call.isText("constantValue")
                           ? call.strings().intern(call.text("constantValue"))
                           : call.number("constantValue", 0);
  for (int axis = 0; axis < x.rank(); ++axis) {
    x = pad(x, axis, amounts[2 * axis], amounts[2 * axis + 1], value);
  }
  return {x};
}

Outputs mirrorPad(const Call& call) {
  Tensor x = call.input("x");
  const std::vector<int> amounts = amountsOf(call, "paddings", x.rank());
  const int skipped = 1 - call.choice("mode", {"reflect", "symmetric"});  // The edge itself.
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int before = amounts[2 * axis];
    const int after = amounts[2 * axis + 1];
    if (before == 0 && after == 0) continue;
    const Tensor parts[] = {slice(x, axis, before - 1 + skipped, before, -1), x,
                            slice(x, axis, x.shape[axis] - 1 - skipped, after, -1)};
    x = concat(parts, axis);
  }
  return {x};
}

Outputs depthToSpace(const Call& call) {
  const Tensor x = call.input("x", 4);
  const int block = call.integer("blockSize");
  const bool isChannelsFirst = call.choice("dataFormat", {"NHWC", "NCHW"}) == 1;
  const Tensor images = isChannelsFirst ? moveAxis(x, 1, 3) : x;
  const int batch = images.shape[0];
  const int height = images.shape[1];
  const int width = images.shape[2];
  require(block > 0 && images.shape[3] % sizeOf({block, block}) == 0, "the depth of shape ",
          x.shape, " is not divisible by the square of blockSize ", block);
  const int depth = images.shape[3] / (block * block);
  const Tensor blocks = reshape(images, {batch, height, width, block, block, depth});
  if (isChannelsFirst) {
    return {reshape(transpose(blocks, {0, 5, 1, 3, 2, 4}),
                    {batch, depth, height * block, width * block})};
  }
  return {reshape(moveAxis(blocks, 3, 2), {batch, height * block, width * block, depth})};
}

std::vector<int> blockShapeOf(const Call& call, const Tensor& x) {
  std::vector<int> block = call.integers("blockShape");
  require(std::ssize(block) < x.rank() && sizeOf(block) > 0, "blockShape ", block,
          " does not suit shape ", x.shape);
  return block;
}

Outputs spaceToBatch(const Call& call) {
  Tensor x = call.input("x");
  const std::vector<int> block = blockShapeOf(call, x);
  const int axes = static_cast<int>(block.size());
  const std::vector<int> amounts = amountsOf(call, "paddings", axes);
  Shape split{x.shape[0]};
  Shape shape{sizeOf({x.shape[0], sizeOf(block)})};
  for (int i = 0; i < axes; ++i) {
    x = pad(x, i + 1, amounts[2 * i], amounts[2 * i + 1]);
    require(x.shape[i + 1] % block[i] == 0, "the padded shape ", x.shape,
            " is not divisible by blockShape ", block);
    split.insert(split.end(), {x.shape[i + 1] / block[i], block[i]});
    shape.push_back(x.shape[i + 1] / block[i]);
  }
  const Shape rest = subshape(x.shape, axes + 1, x.rank());
  x = reshape(x, joinShapes(split, rest));
  for (int i = 0; i < axes; ++i) x = moveAxis(x, 2 * i + 2, i);
  return {reshape(x, joinShapes(shape, rest))};
}

Outputs batchToSpace(const Call& call) {
  Tensor x = call.input("x");
  const std::vector<int> block = blockShapeOf(call, x);
  const int axes = static_cast<int>(block.size());
  const std::vector<int> crops = amountsOf(call, "crops", axes);
  require(x.shape[0] % sizeOf(block) == 0, "the batch of shape ", x.shape,
          " is not divisible by blockShape ", block);
  Shape shape = x.shape;
  shape[0] /= sizeOf(block);
  x = reshape(x, joinShapes(block, shape));
  for (int i = 0; i < axes; ++i) {
    x = moveAxis(x, 0, axes + 1 + i);
    shape[i + 1] *= block[i];
  }
  x = reshape(x, shape);
  for (int i = 0; i < axes; ++i) x = pad(x, i + 1, -crops[2 * i], -crops[2 * i + 1]);
  return {x};
}

/// Each element is followed by as many zeros as there are elements, which puts it on the diagonal.
Outputs diag(const Call& call) {
  const Tensor x = call.input("x");
  const int size = x.size();
  const Tensor spaced = reshape(pad(reshape(x, {size, 1}), 1, 0, size), {size * (size + 1)});
  return {reshape(slice(spaced, 0, 0, size * size), joinShapes(x.shape, x.shape))};
}

constexpr Kernel table[] = {
    {"BatchToSpaceND", batchToSpace},
    {"Concat",
     [](const Call& call) { return Outputs{concatOrGrow(call.inputs(), call.integer("axis"))}; }},
    {"DepthToSpace", depthToSpace},
    {"Diag", diag},
    {"ExpandDims", expandDims, Aliases},
    {"FlipLeftRight", [](const Call& call) { return Outputs{reverse(call.input("image", 4), 2)}; }},
    {"Identity", [](const Call& call) { return Outputs{call.input("x")}; }, Aliases},
    {"MirrorPad", mirrorPad},
    {"Pack", [](const Call& call) { return Outputs{stack(call.inputs(), call.integer("axis"))}; }},
    {"PadV2", padKernel},
    {"Reshape",
     [](const Call& call) { return Outputs{reshape(call.input("x"), call.integers("shape"))}; },
     Aliases},
    {"Reverse", reverseKernel},
    {"SpaceToBatchND", spaceToBatch},
    {"Tile", tile},
    {"Transpose",
     [](const Call& call) { return Outputs{transpose(call.input("x"), call.integers("perm"))}; }},
};

}  // namespace

Family movementKernels() { return table; }

}  // namespace texel::kernels
