// The host's crew, on Emscripten's Wasm Workers. js/module/threads.ts makes the workers themselves.
#include <emscripten/bind.h>
#include <emscripten/wasm_worker.h>

#include <cstdlib>

#include "host/crew.h"

namespace texel::bindings {
namespace {

class Workers final : public host::Crew {
 private:
  [[nodiscard]] int wantedThreads() const override {
    return emscripten::val::module_property("wantedThreads")().as<int>();
  }

  bool startWorker(int thread) override {
    // No loop recurses, or keeps an array on the stack.
    constexpr std::size_t stackBytes = 64 << 10;
    void* stack = std::aligned_alloc(16, stackBytes);
    if (!stack) return false;
    const auto serve = [](int number) { static_cast<Workers*>(current)->serve(number); };
    emscripten_wasm_worker_post_function_vi(emscripten_create_wasm_worker(stack, stackBytes), serve,
                                            thread);
    return true;
  }

  void sleep(Signal& signal, std::uint32_t value) override {
    emscripten_atomic_wait_u32(&signal, value, ATOMICS_WAIT_DURATION_INFINITE);
  }

  void wakeAll(Signal& signal) override {
    emscripten_atomic_notify(&signal, EMSCRIPTEN_NOTIFY_ALL_WAITERS);
  }
};

Workers workers;

void shareAllWork() { workers.sharesAll = true; }

std::uint32_t piecesOfWorkers() { return workers.piecesTaken; }

}  // namespace

EMSCRIPTEN_BINDINGS(workers) {
  host::Crew::current = &workers;
  emscripten::function("shareAllWork", &shareAllWork);
  emscripten::function("piecesOfWorkers", &piecesOfWorkers);
}

}  // namespace texel::bindings
