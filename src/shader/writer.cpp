#include "shader/writer.h"

#include <algorithm>

#include "shader/glsl.h"
#include "shader/scope.h"

namespace texel::shader {
namespace {

/// As in glsl/library/storage.glsl.
const char* nameOf(Mapping mapping) {
  constexpr const char* names[] = {"plain", "folded", "wrapped"};
  return names[static_cast<int>(mapping)];
}

}  // namespace

void Writer::endScope(std::string_view suffix) {
  earlierScopes_ += suffix.empty() ? code_ : withSuffix(code_, suffix);
  earlierScopes_ += undefinitionsOf(std::exchange(code_, {}));
}

int Writer::nextVector() {
  const int vectors = ceilDivide(static_cast<int>(shader_.uniforms.size()), 4);
  shader_.uniforms.resize(static_cast<std::size_t>(vectors) * 4);
  return vectors;
}

std::string Writer::uniform(std::initializer_list<int> values) {
  std::vector<Word>& words = shader_.uniforms;
  if (words.size() % 4 + values.size() > 4) nextVector();
  const std::size_t first = words.size();
  words.insert(words.end(), values);
  return text("u[", first / 4, "].", std::string_view("xyzw").substr(first % 4, values.size()));
}

std::string Writer::scalar(Word bits, DType dtype) {
  return dtype == DType::Float32 ? text("intBitsToFloat(", uniform(bits), ")") : uniform(bits);
}

std::string Writer::constant(int source, DType dtype) {
  shader_.constants.push_back({source, static_cast<int>(shader_.uniforms.size())});
  return scalar(0, dtype);
}

std::string Writer::sampler(const Load& load, DType dtype, bool isForInnerLoop) {
  if (load.inlined) {
    return text("f", std::ranges::find(inlinedValues_, load.value) - inlinedValues_.begin());
  }
  std::vector<Binding>& samplers = shader_.samplers;
  const auto known = std::ranges::find(samplers, load.value, &Binding::source);
  std::string name = text("s", known - samplers.begin());
  if (known != samplers.end()) return name;

  const Layout& layout = load.layout;
  const Encoding& encoding = encodingOf(layout.format);
  const bool isWrapped = layout.mapping == Mapping::Wrapped;
  // The mapping's own shift and mask are bound at each draw. The other pair changes nothing.
  const std::string lines = uniform({31, -1, 31, -1});
  samplers.push_back({load.value, static_cast<int>(shader_.uniforms.size()) - (isWrapped ? 2 : 4)});
  const int layerShift = std::countr_zero(static_cast<unsigned>(layout.layers));
  const std::string rows = uniform({layout.texelsPerRow(), layerShift, layout.layers - 1, 0});
  append(samplers_, "uniform highp ", encoding.samplerPrefix, "sampler2DArray ", name, ";\n");
  append(samplers_, texelType(dtype), " ", name, "Unpack(", encoding.samplerPrefix,
         "vec4 fetched) { return ", encoding.unpacked, "; }\n");
  const char* mapping = isForInnerLoop ? nameOf(layout.mapping) : "any";
  std::string value = text(name, "Unpack(", name, "Fetch(row, column))");
  if (encoding.levels > 0) {
    append(samplers_, "vec4 ", name, "Grid() { return vec4(intBitsToFloat(", uniform({0, 0, 0}),
           "), ", encoding.levels, "); }\n");
    value = text("onGrid(", value, ", ", name, "Grid())");
  }
  append(samplers_, "ivec3 ", name, "Row(int row) { return ", mapping, "Row(row, ", rows, ", ",
         lines, "); }\n");
  append(samplers_, encoding.samplerPrefix, "vec4 ", name,
         "Fetch(ivec3 row, int column) { return texelFetch(", name, ", ", mapping,
         "Texel(row, column, ", lines, "), 0); }\n");
  append(samplers_, texelType(dtype), " ", name, "Texel(ivec3 row, int column) { return ", value,
         "; }\n");
  return name;
}

std::string Writer::addInlined(const Load& load) {
  inlinedValues_.push_back(load.value);
  return text("f", inlinedValues_.size() - 1);
}

bool Writer::knowsInlined(const Load& load) const {
  return std::ranges::count(inlinedValues_, load.value) > 0;
}

Shader Writer::finish() && {
  const std::string code = text(samplers_, earlierScopes_, code_);
  shader_.source = text("#version 300 es\n#define UNIFORM_VECTORS ", nextVector(), "\n",
                        glslFile("prelude"), libraryFor(code), code);
  return std::move(shader_);
}

}  // namespace texel::shader
