// The part of the scheduler that brings elements to their reader.
#include "core/error.h"
#include "engine/scheduler.h"

namespace texel {
namespace {

/// Reads elements that are on the host. It shares them, so it outlives whatever becomes of their
/// node.
class HostDownload final : public Download {
 public:
  explicit HostDownload(const Node& node) : elements_(node.host()), size_(node.size) {}

  void finish(const Sink& sink) override { pour(*elements_, size_, sink); }

 private:
  Elements elements_;
  int size_;
};

/// Tells how long a download has blocked.
class TimedDownload final : public Download {
 public:
  TimedDownload(std::unique_ptr<Download> download, Scheduler& scheduler)
      : download_(std::move(download)), scheduler_(&scheduler) {}

  void finish(const Sink& sink) override {
    const double start = scheduler_->now();
    download_->finish(sink);
    scheduler_->noteWait(scheduler_->now() - start);
  }

 private:
  std::unique_ptr<Download> download_;
  Scheduler* scheduler_;
};

}  // namespace

std::unique_ptr<Download> Scheduler::download(const NodeRef& node, Timing timing) {
  if (!node->isLeaf()) compute({{node}});
  if (node->host()) return std::make_unique<HostDownload>(*node);
  require(!node->isLost(), dataIsGone);
  processor().nodesSinceWait = 0;
  // A deferred one touches no state until it is sent. Storage means that the device has been
  // tested.
  if (timing == Timing::Deferred) return processor_->device->download(node->device(), timing);
  return std::make_unique<TimedDownload>(device().download(node->device(), timing), *this);
}

}  // namespace texel
