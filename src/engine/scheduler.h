#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "engine/job.h"
#include "engine/pacer.h"
#include "engine/processor.h"

namespace texel {

enum class Place : std::uint8_t {
  Host,        ///< For good: the device could not answer as soon, or there is none to be trusted.
  Device,      ///< At once.
  Waiting,     ///< On the device, once its programs are ready.
  HostForNow,  ///< On the host, while the device's programs are built.
};

/// Where heavy work goes at present.
enum class Standing : std::uint8_t {
  Starting,
  Gpu,
  HostIsFaster,
  Software,  ///< The device is a software renderer, which is not even tried.
  Lost,      ///< There is no device for now.
  Failed,
};

/// Decides where work is computed, and has it done. All engines of a context share one, and with it
/// plans and programs.
class Scheduler {
 public:
  /// One that is never to get a device does everything on the host.
  explicit Scheduler(bool usesDevice) : usesDevice_(usesDevice) {}
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler() { cancelWaiting(); }

  [[nodiscard]] bool usesDevice() const { return usesDevice_; }
  /// Replaces a device whose context was lost; there may be none for a while.
  void setDevice(std::unique_ptr<Device> device);
  /// Finishes the self-test first. Throws if there is no device, or it failed.
  Device& device();
  /// Drops the device, and leaves all work to the host for good.
  void giveUp(std::string reason);
  /// Why the device has failed its self-test, or was given up; empty if neither.
  [[nodiscard]] const std::string& failure() const;

  /// Has the targets computed: at once, in slices, or when their programs are ready. During a
  /// rehearsal it only queues the programs.
  void start(Request request);
  /// Does one slice of the jobs that have paused. One that fails is left to fail when it is read.
  void work() { resume(beginSlice(1)); }
  void finishPaused() { resume(nullptr); }
  /// Leaves their work to whoever needs it.
  void dropPaused() { paused_.clear(); }
  [[nodiscard]] bool hasPaused() const { return !paused_.empty(); }
  /// Computes them at once, after all that was started before, even during a rehearsal.
  void compute(Request request);
  /// Computes them on the host, for good.
  void computeOnHost(std::vector<NodeRef> targets);
  /// Where `start` would have a job done. Queues the programs that it needs.
  Place placeOf(Job& job);
  /// Queues the programs of a job that will not be done, if it is heavy.
  void anticipate(Job& job);
  /// Finishes the jobs that have paused, and draws those that wait for programs. One that fails is
  /// left to fail when it is read.
  void drawWaiting();
  [[nodiscard]] bool hasWaiting() const { return !waiting_.empty() && !isRehearsing_; }
  std::unique_ptr<Download> download(const NodeRef& node, Timing timing);

  /// Takes the self-test and the queue of programs one turn further. A fence must pass between
  /// turns. Gives the number of programs that were still to be drawn, or -1 when all is done.
  /// A page that is not shown has nothing to paint and few turns, so it gets all it can take.
  int advance(bool isHidden = false);
  /// Takes them to the end, and waits.
  void finishBuilding();
  /// Whether the host would now be given work that is the device's.
  [[nodiscard]] bool isStarting() const;

  [[nodiscard]] Standing standing() const;

  /// A fence has passed, which was still to pass after that many microseconds.
  void noteWait(double microseconds);
  /// The same for the fence that `onProbe` has asked for, whether it has passed or not.
  void noteProbe(double microseconds, bool hasEnded);

  void beginRehearsal();
  /// Gives the number of programs that the rehearsed work needs.
  int endRehearsal();
  [[nodiscard]] bool isRehearsing() const { return isRehearsing_; }

  /// Whether the host may do the work of a device that is not ready, or would be slower.
  void setStartsOnHost(bool startsOnHost);
  [[nodiscard]] bool mayUseHost() const {
    return startsOnHost_ && insistence == 0 && !isRehearsing_;
  }

  plan::Options options;  ///< Its limits are the device's.
  /// Large host tensors stay on the host too once they are uploaded, and so outlive the context.
  bool keepsHostCopies = true;
  /// The device gets heavy work once it is ready, whatever the clock says.
  bool prefersGpu = true;
  /// While this is above zero, all jobs go to the device.
  int insistence = 0;
  /// Called before work is looked at that may be the device's. It may replace the device, and
  /// change the options.
  std::function<void()> onWork = [] {};
  /// Called before each use of the device's state, for a context that other code uses too.
  std::function<void()> onDeviceUse = [] {};
  /// Called when there is something for `advance` to do.
  std::function<void()> onBuildingNeeded = [] {};
  /// Called when a probe has been drawn, which a fence is to follow at once.
  std::function<void()> onProbe = [] {};
  /// In microseconds.
  std::function<double()> now = steadyMicroseconds;
  plan::Observer* observer = nullptr;
  /// While this has a value, all jobs go to the device. It is the last in the order of `Place` that
  /// one of them would have had otherwise.
  std::optional<Place> observedPlace;
  /// Of all nodes of the jobs that have been started.
  std::int64_t bytesStarted = 0;
  /// How many jobs each side has done. A small kernel that runs at once is no job.
  double jobsOnHost = 0;
  double jobsOnDevice = 0;
  /// How often each optimization and each of the engine's mechanisms has come into play.
  std::map<std::string_view, int> tally;

 private:
  /// A job that may pause: in its planning, its uploads, or its work on the host.
  struct Task {
    Order order;
    std::optional<HostRun> run;
    double work = 0;  ///< For the pacer; 0 if it is not timed.
    double microseconds = 0;
  };

  static double steadyMicroseconds();

  [[nodiscard]] bool isHostOnly() const { return !usesDevice_ || !failure().empty(); }
  [[nodiscard]] Processor& processor() const;
  [[nodiscard]] double hostTimeOf(const Job& job) const;
  [[nodiscard]] bool isHeavy(double hostTime) const;
  /// What the clock says, or the flags.
  [[nodiscard]] Side side() const;
  [[nodiscard]] bool isTrying() const;
  [[nodiscard]] bool isTimed() const { return mayUseHost() && !prefersGpu && !observedPlace; }
  [[nodiscard]] bool staysOnHost(const Job& job) const;
  void makePlan(Job& job, const IsTimeUp& isTimeUp = nullptr);
  bool requestPrograms(Job& job);
  void advanceTest(bool finishes);
  [[nodiscard]] IsTimeUp beginSlice(double share) const;
  void resume(const IsTimeUp& isTimeUp);
  [[nodiscard]] bool isDueForProbe(Job& job);
  /// These three give false if they have paused.
  bool run(Job& job, Task& task, bool mayWait, const IsTimeUp& isTimeUp);
  bool runOnHost(Job& job, Task& task, bool isForNow, const IsTimeUp& isTimeUp);
  bool goOnOnHost(Task& task, const IsTimeUp& isTimeUp);
  void endOnHost(const Task& task);
  void probe(const Job& job);
  void draw(Job& job);
  /// Draws a rehearsal's jobs too.
  void drawPostponed();
  void cancelWaiting();

  bool usesDevice_;
  bool startsOnHost_ = false;
  std::unique_ptr<Processor> processor_;
  std::string reasonForGivingUp_;
  std::deque<Promise> waiting_;  ///< A rehearsal's wait too, and are withdrawn at its end.
  std::deque<Task> paused_;      ///< They were started after all those that wait.
  Pacer pacer_;
  bool isRehearsing_ = false;
  bool isQueuePromised_ = false;  ///< A warm-up waits for it.
};

}  // namespace texel
