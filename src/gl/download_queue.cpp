#include "gl/download_queue.h"

#include "core/error.h"
#include "gl/error_watch.h"
#include "runtime/readout.h"
#include "runtime/texture_pool.h"

namespace texel::gl {
namespace {

/// The download of a readout, which the first of its parts finishes for all.
struct Shared {
  std::unique_ptr<Download> download;
  int size;
  Elements elements = {};
};

class Part final : public Download {
 public:
  Part(std::shared_ptr<Shared> shared, int first, const Storage& source)
      : shared_(std::move(shared)),
        first_(first),
        size_(source.layout.size),
        isSpoiled_(static_cast<const plan::Loan&>(source).isSpoiled) {}

  void finish(const Sink& sink) override {
    if (!shared_->elements) shared_->elements = shared_->download->take(shared_->size);
    requireUnspoiled(isSpoiled_ && *isSpoiled_);
    sink(0, shared_->elements->onHeap()->as().subspan(first_, size_));
  }

  [[nodiscard]] bool usesDevice() const override { return !shared_->elements; }

 private:
  std::shared_ptr<Shared> shared_;
  int first_;
  int size_;
  std::shared_ptr<const bool> isSpoiled_;
};

}  // namespace

struct DownloadQueue::Entry {
  StorageRef storage;  ///< Until it is sent.
  std::unique_ptr<Download> download;
};

class DownloadQueue::Queued final : public Download {
 public:
  explicit Queued(std::shared_ptr<Entry> entry) : entry_(std::move(entry)) {}

  void finish(const Sink& sink) override { entry_->download->finish(sink); }
  [[nodiscard]] bool usesDevice() const override { return entry_->download->usesDevice(); }

 private:
  std::shared_ptr<Entry> entry_;
};

std::unique_ptr<Download> DownloadQueue::add(const StorageRef& storage, Timing timing) {
  auto entry = std::make_shared<Entry>(storage, read_(storage, Timing::Blocking));
  if (timing == Timing::Blocking) {
    send({&entry, 1}, timing);
  } else {
    unsent_.push_back(entry);
  }
  return std::make_unique<Queued>(std::move(entry));
}

void DownloadQueue::send(Timing timing) {
  std::vector<std::shared_ptr<Entry>> entries;
  for (const auto& each : std::exchange(unsent_, {})) {
    const auto entry = each.lock();
    if (entry && !entry->storage->isLost()) entries.push_back(entry);
  }
  send(entries, timing);
}

void DownloadQueue::send(std::span<const std::shared_ptr<Entry>> entries, Timing timing) {
  for (std::span rest = entries; !rest.empty();) {
    plan::Readout readout(*device_);
    std::size_t count = 0;
    while (sharesReads && count < rest.size() && readout.add(rest[count]->storage)) ++count;
    const std::span group = rest.first(std::max<std::size_t>(count, 1));
    rest = rest.subspan(group.size());
    try {
      if (!readout.savesReads()) {
        group[0]->download = read_(std::exchange(group[0]->storage, {}), timing);
        continue;
      }
      const StorageRef target = readout.draw();
      const auto shared = std::make_shared<Shared>(read_(target, timing), target->layout.size);
      for (int number = 0; const auto& entry : group) {
        entry->download = std::make_unique<Part>(shared, readout.firstOf(number++),
                                                 *std::exchange(entry->storage, {}));
      }
      onSharing();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
  }
}

}  // namespace texel::gl
