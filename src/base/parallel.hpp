#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>

#include "millpond/base/execution.hpp"

namespace millpond {

/// The threads that a parallel_for started here would use. It is 1 inside a parallel_for.
Index available_threads();

/// Gives the caller's Interruptible the chance to throw.
void checkpoint();

/// Calls `task(i)` for each i below `count`, starting them in order. The first exception stops the
/// other tasks at their next checkpoint and is rethrown. Workers are made per call, so that a
/// forked child inherits no half-alive pool.
void parallel_for(Index count, const std::function<void(Index)>& task);

/// Calls `piece(first, count)` over `total` items, `step` at a time, with checkpoints between.
void in_pieces(Index total, Index step, const std::function<void(Index, Index)>& piece);

/// Runs a job that has no checkpoints on a thread of its own, so that the caller can be
/// interrupted. The job then runs to its end unattended, so it must own all that it touches.
void run_abandonable(std::function<void()> job);

/// A budget of time that starts when it is made. With no seconds, it never runs out.
class Budget {
 public:
  explicit Budget(std::optional<double> seconds) : seconds_(seconds) {}

  double spent() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  bool has_spent(double share) const { return seconds_ && spent() > share * *seconds_; }
  /// Runs a job, but drops it at its first checkpoint after that share is spent.
  void run_within(double share, const std::function<void()>& job) const;

 private:
  using Clock = std::chrono::steady_clock;
  std::optional<double> seconds_;
  Clock::time_point start_ = Clock::now();
};

/// Counts finished work from any thread, and tells `progress`, which may be empty.
class ProgressCounter {
 public:
  ProgressCounter(const Progress& progress, Index done, Index total);
  void count_one();

 private:
  const Progress& progress_;
  Index done_;
  Index total_;
  std::mutex mutex_;
};

}  // namespace millpond
