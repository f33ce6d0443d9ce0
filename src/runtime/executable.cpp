#include "runtime/executable.h"

namespace texel::plan {
namespace {

/// Tells the shader of the strips that it writes or reads, whose textures start at some later row.
void placeStrips(Dispatch& dispatch, const Pass& pass, const Program& program) {
  std::vector<Word>& uniforms = dispatch.shader.uniforms;
  for (const shader::Binding sampler : dispatch.shader.samplers) {
    if (program.values[sampler.source].stripRows > 0) {
      uniforms[firstRowUniform(sampler)] = pass.origin;
    }
  }
  const Value& output = program.values[pass.outputs[0]];
  if (output.stripRows == 0) return;
  dispatch.rows = {0, pass.rows.count()};
  uniforms[shader::firstLayerUniform] = pass.rows.first;
  uniforms[shader::lastPositionUniform] =
      ceilDivide(pass.rows.count(), output.layout.layers) * output.layout.texelsPerRow() - 1;
}

Dispatch dispatchOf(const Pass& pass, const Program& program, ShaderCache& shaders) {
  const Profile& profile = program.options().profile;
  const shader::Work work = shader::workOf(*pass.body);
  float fetches =
      1 + work.fetches + work.instructions * profile.fetchRate / profile.instructionRate;
  for (const shader::Part& part : pass.body->parts) {
    if (part.stage) fetches += part.stage->excessFetches();
  }
  Dispatch dispatch{shaders.codeOf(*pass.body),
                    pass.outputs,
                    pass.rows,
                    pass.body->tile(),
                    static_cast<std::int64_t>(fetches),
                    work,
                    program.costOf(pass),
                    pass.operations,
                    pass.ranking};
  placeStrips(dispatch, pass, program);
  return dispatch;
}

}  // namespace

Executable::Executable(Program program, ShaderCache& shaders)
    : lifetimes(lifetimesIn(program)),
      allocations(std::move(program.allocations)),
      allocationOf(program.values.size(), none),
      decisions(std::move(program.decisions)),
      applied(program.applied) {
  for (int index = 0; index < std::ssize(allocations); ++index) {
    for (const int value : allocations[index].values) allocationOf[value] = index;
  }
  for (const Pass& pass : program.passes) {
    microseconds += dispatches.emplace_back(dispatchOf(pass, program, shaders)).cost.microseconds;
  }
  values = std::move(program.values);
}

}  // namespace texel::plan
