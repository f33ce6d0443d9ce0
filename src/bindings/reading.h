#pragma once

#include "bindings/arrays.h"
#include "bindings/gpu.h"

namespace texel::bindings {

/// A tensor on its way to JavaScript, as js/module/bindings.ts declares it. It outlives its
/// session.
class Reading {
 public:
  Reading(Gpu* gpu, std::shared_ptr<Scheduler> scheduler, NodeRef node)
      : gpu_(gpu),
        scheduler_(std::move(scheduler)),
        node_(std::move(node)),
        hasFloats_(node_->dtype == DType::Float32) {}

  [[nodiscard]] Gpu::Call beginCall() const { return Gpu::Call(gpu_); }

  /// Whether `start` would have to finish work that has paused.
  [[nodiscard]] bool isPaused() const { return !node_->isLeaf() && scheduler_->hasPaused(); }
  void work() { scheduler_->work(); }

  /// Whether `start` would have to wait for programs.
  [[nodiscard]] bool isWaiting() const { return !node_->isLeaf() && scheduler_->hasWaiting(); }

  /// Whether the elements come from the device.
  bool start(bool isDeferred) {
    const NodeRef node = std::move(node_);
    download_ = scheduler_->download(node, isDeferred ? Timing::Deferred : Timing::Blocking);
    return isFromDevice_ = !node->host();
  }

  void finish(const emscripten::val& array) {
    if (isFromDevice_ && download_->usesDevice()) scheduler_->onDeviceUse();
    download_->finish(arraySink(array, hasFloats_));
  }

 private:
  Gpu* gpu_;
  std::shared_ptr<Scheduler> scheduler_;
  NodeRef node_;
  bool hasFloats_;
  bool isFromDevice_ = false;
  std::unique_ptr<Download> download_;
};

}  // namespace texel::bindings
