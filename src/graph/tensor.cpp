#include "graph/tensor.h"

#include "core/error.h"
#include "graph/movement.h"
#include "graph/node.h"

namespace texel {

Tensor constant(Buffer elements, Shape shape, DType dtype) {
  Tensor tensor = leaf(std::move(shape), dtype);
  require(std::ssize(elements.as()) == tensor.size(), "shape ", tensor.shape, " does not hold ",
          elements.as().size(), " elements");
  storeOnHost(*tensor.node, share(std::move(elements)));
  return tensor;
}

Tensor constant(std::span<const float> elements, Shape shape) {
  Buffer buffer(static_cast<int>(elements.size()));
  std::ranges::copy(elements, buffer.as<float>().begin());
  return constant(std::move(buffer), std::move(shape), DType::Float32);
}

Tensor constant(std::span<const int> elements, Shape shape, DType dtype) {
  Buffer buffer(static_cast<int>(elements.size()));
  std::ranges::copy(elements, buffer.as().begin());
  return constant(std::move(buffer), std::move(shape), dtype);
}

Tensor scalar(double value, DType dtype) {
  if (dtype == DType::Complex64) return complex(scalar(value), scalar(0));
  const Word word = toWord(value, dtype);
  return constant({&word, 1}, {}, dtype);
}

Tensor full(const Shape& shape, double value, DType dtype) {
  return broadcastTo(scalar(value, dtype), shape);
}

Tensor iota(Shape shape) { return record(Iota{}, {}, std::move(shape), DType::Int32); }

std::optional<double> knownScalar(const Tensor& x) {
  if (!x.node->isHostScalar() || x.dtype > DType::Float32) return std::nullopt;
  if (x.dtype == DType::Float32) return std::bit_cast<float>(x.node->firstWord());
  return x.node->firstWord();
}

Tensor complex(const Tensor& real, const Tensor& imaginary) {
  require(real.dtype == DType::Float32 && imaginary.dtype == DType::Float32,
          "the parts of a complex tensor must be float32, not ", real.dtype, " and ",
          imaginary.dtype);
  require(real.shape == imaginary.shape,
          "the parts of a complex tensor differ in shape: ", real.shape, " and ", imaginary.shape);
  return {real.node, real.shape, DType::Complex64, imaginary.node};
}

Tensor realPart(const Tensor& x) { return x.isComplex() ? Tensor{x.node, x.shape} : x; }

Tensor imaginaryPart(const Tensor& x) {
  return x.isComplex() ? Tensor{x.imaginary, x.shape} : full(x.shape, 0, x.dtype);
}

}  // namespace texel
