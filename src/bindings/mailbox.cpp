#include "bindings/mailbox.h"

#include <emscripten/bind.h>

#include "bindings/guard.h"

namespace texel::bindings {
namespace {

std::vector<double> mailbox;
std::vector<int> reply;

std::uintptr_t reserveMailbox(int length) {
  mailbox.resize(length);
  return reinterpret_cast<std::uintptr_t>(mailbox.data());
}

void describe(const Tensor& output, int handle) {
  reply.insert(reply.end(), {handle, static_cast<int>(output.dtype), output.rank()});
  reply.insert(reply.end(), output.shape.begin(), output.shape.end());
}

/// Takes back the handles of a reply that could not be finished. Only its last output has none.
void releaseDescribed(Engine& engine) {
  for (std::size_t place = 1; place < reply.size() && reply[place] != 0;
       place += 3 + reply[place + 2]) {
    engine.release(reply[place]);
  }
}

}  // namespace

kernels::Call postedCall(int length, Engine& engine) {
  return {std::span(mailbox).first(length), engine};
}

std::uintptr_t postReply(const kernels::Outputs& outputs, Engine& engine) {
  reply.assign({static_cast<int>(outputs.size())});
  try {
    for (const Tensor& output : outputs) {
      const std::size_t place = reply.size();
      describe(output, 0);
      reply[place] = engine.hold(output);
    }
  } catch (...) {
    releaseDescribed(engine);
    throw;
  }
  return reinterpret_cast<std::uintptr_t>(reply.data());
}

std::uintptr_t postAlias(const Tensor& output) {
  reply.assign({1});
  describe(output, 0);
  return reinterpret_cast<std::uintptr_t>(reply.data());
}

EMSCRIPTEN_BINDINGS(mailbox) { emscripten::function("reserveMailbox", guarded<&reserveMailbox>); }

}  // namespace texel::bindings
