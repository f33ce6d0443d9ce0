#include "runtime/shader_cache.h"

#include <algorithm>

namespace texel::plan {
namespace {

using shader::Binding;
using shader::Term;

/// The place of a name in a list, to which it is added if it is new.
int placeIn(std::vector<int>& names, int name) {
  const auto place = std::ranges::find(names, name) - names.begin();
  if (place == std::ssize(names)) names.push_back(name);
  return static_cast<int>(place);
}

/// All that `generate` looks at, but for the planner's names. Every struct is taken apart, so that
/// a new field cannot be forgotten.
class PassKey {
 public:
  explicit PassKey(const shader::Pass& pass) {
    const auto& [parts, output, unwritten] = pass;
    key.addBytesOf(output);
    key.add({unwritten});
    for (const shader::Part& part : parts) add(part);
  }

  Key key;
  std::vector<int> values;
  std::vector<int> constants;

 private:
  void add(const shader::Part& part) {
    const auto& [stage, operands, epilogue, rowLength] = part;
    key.add({stage != nullptr, rowLength});
    if (stage) add(*stage);
    for (const shader::Expression& operand : operands) add(operand);
    add(epilogue);
  }

  void add(const shader::Stage& stage) {
    [[maybe_unused]] const auto& [files, form, dtype, size, rowLength, tile, operands, defines,
                                  integers, work, mostFetches, sharing, isInlinable] = stage;
    key.add(shader::structureOf(stage));
    key.add({static_cast<int>(form), static_cast<int>(dtype), tile,
             static_cast<int>(operands.size()), static_cast<int>(integers.size())});
    for (const shader::Operand& operand : operands) {
      [[maybe_unused]] const auto& [name, origin, access, length, alignment, matrixRows, reads,
                                    places, isFactor, announces, weightForm, view, reach] = operand;
      key.add(name);
      key.add({static_cast<int>(access), length, alignment, matrixRows, isFactor, announces});
    }
    for (const auto& [name, value] : integers) {
      key.add(name);
      key.add({value});
    }
  }

  void add(const shader::Expression& expression) {
    key.add({static_cast<int>(expression.size())});
    for (const auto& [kind, dtype, source, load, op, arguments] : expression) {
      key.add({static_cast<int>(kind), static_cast<int>(dtype), static_cast<int>(op),
               kind == Term::Kind::Constant ? placeIn(constants, source) : source});
      key.addBytes<int>(arguments);
      if (kind != Term::Kind::Load) continue;
      const auto& [value, layout, view, inlined] = load;
      key.add({placeIn(values, value), inlined != nullptr});
      key.addBytesOf(layout);
      key.add(view);
      if (inlined) add(*inlined);
    }
  }
};

}  // namespace

Code ShaderCache::codeOf(const shader::Pass& pass) {
  PassKey known(pass);
  // Its bindings are to values and constants in the order in which the key met them.
  auto found = shaders_.find(known.key);
  if (!found) {
    shader::Shader made = shader::generate(pass);
    for (Binding& sampler : made.samplers) sampler.source = placeIn(known.values, sampler.source);
    for (Binding& value : made.constants) value.source = placeIn(known.constants, value.source);
    auto program = device_->program(std::string(std::move(made.source)));
    found = std::make_shared<const Code>(std::move(made), std::move(program));
    constexpr std::size_t bytesPerShader = 512;
    shaders_.set(known.key, found, bytesPerShader);
  }
  Code code = *found;
  for (Binding& sampler : code.shader.samplers) sampler.source = known.values[sampler.source];
  for (Binding& value : code.shader.constants) value.source = known.constants[value.source];
  return code;
}

}  // namespace texel::plan
