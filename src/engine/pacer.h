// Chooses between the host and the GPU by the time that each takes. Work is counted in one unit on
// both sides, the host's estimate, so over the same frames the estimate's errors cancel.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

namespace texel {

enum class Side : std::uint8_t {
  /// The host answers, while the GPU gets ready and then draws a *probe*: a copy of a job that
  /// nobody waits for. So a slow GPU is found out without a slow frame.
  Trying,
  Gpu,
  Host,
};

/// All times are in microseconds.
class Pacer {
 public:
  [[nodiscard]] Side side() const { return side_; }
  /// Whether the host has won, even if the GPU is being tried again.
  [[nodiscard]] bool favoursHost() const { return side_ != Side::Gpu && hasHostWon_; }
  /// About the work of the largest of the latest jobs.
  [[nodiscard]] double heaviest() const { return heaviest_; }
  void chooseGpu() { moveTo(Side::Gpu); }

  /// Comes first, for each job on either side.
  void noteJob(double work);
  void noteHost(double work, double time);
  /// What the page's thread spends on drawing, and then waits for the results.
  void noteDraws(double work, double time) { gpu_.add(work, time); }
  void noteWait(double time);
  /// Leaves out what has been drawn since the last round of timing ended.
  void forgetDraws() { gpu_.work = gpu_.time = 0; }

  [[nodiscard]] bool wantsProbe(double work) const;
  void beginProbe(double work) { probe_ = {work}; }
  /// The probe is known to have taken at least that long.
  void noteProbe(double time, bool hasEnded);
  void cancelProbe() { probe_.reset(); }

 private:
  /// A side's time for one unit of work. It is taken in rounds, and the better of the last two
  /// counts: whatever disturbs a round only makes it slower.
  struct Pace {
    double work = 0;
    double time = 0;
    std::array<double, 2> latest{INFINITY, INFINITY};
    int rounds = 0;  ///< Since the side was chosen.

    void add(double moreWork, double moreTime);
    /// Whether a round has ended, and there are enough of them to go by.
    bool endRound();
    [[nodiscard]] double value() const { return std::fmin(latest[0], latest[1]); }
  };

  struct Probe {
    double work;
    double unheardFor = 0;  ///< The host's time since it began, until it is first looked at.
  };

  [[nodiscard]] double hostPace() const;
  void moveTo(Side side);

  Side side_ = Side::Trying;
  bool hasHostWon_ = false;
  Pace host_;
  Pace gpu_;
  Pace firstFrames_;
  double heaviest_ = 0;
  std::optional<Probe> probe_;
  int probes_ = 0;  ///< That have ended, in this try.

  double timeOnSide_ = 0;
  double patience_ = 0;   ///< The other side is tried again after so much `timeOnSide_`.
  double triedWork_ = 0;  ///< What `heaviest_` was when the side was chosen.
};

}  // namespace texel
