// A frame makes and frees some ten thousand small objects: nodes, shapes and lists of inputs. This
// keeps freed ones for the next of their size, which takes a fraction of malloc's time.
#include <malloc.h>

#include <array>
#include <cstdlib>
#include <new>

namespace {

constexpr std::size_t step = 8;
/// A node fits.
constexpr std::size_t largest = 256;
/// More than the nodes of a large model's frame.
constexpr int mostOfEachSize = 2048;

struct FreeList {
  void* first = nullptr;  ///< Each block starts with the address of the next.
  int count = 0;

  void* pop() {
    --count;
    void* const block = first;
    first = *static_cast<void**>(block);
    return block;
  }
};

/// The blocks of list `n` have room for `n` steps.
thread_local constinit std::array<FreeList, largest / step + 1> lists;

[[gnu::noinline]] void* allocate(std::size_t size) {
  if (void* const block = std::malloc(size)) return block;
  for (FreeList& list : lists) {
    while (list.first) std::free(list.pop());
  }
  if (void* const block = std::malloc(size)) return block;
  throw std::bad_alloc();
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  if (size > largest) return allocate(size);
  const std::size_t steps = size <= step ? 1 : (size + step - 1) / step;
  return lists[steps].first ? lists[steps].pop() : allocate(steps * step);
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  if (!block) return;
  const std::size_t steps = malloc_usable_size(block) / step;
  if (steps >= lists.size() || lists[steps].count >= mostOfEachSize) return std::free(block);
  FreeList& list = lists[steps];
  *static_cast<void**>(block) = list.first;
  list.first = block;
  ++list.count;
}

void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }
