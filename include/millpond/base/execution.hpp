#pragma once

#include <functional>

#include "millpond/base/matrix.hpp"

namespace millpond {

/// Told how much of a long job is done. Called by one thread at a time, though not always the
/// same one. An exception from it stops the job.
using Progress = std::function<void(Index done, Index total)>;

/// While it lives, calls made on this thread use at most `threads` threads; 0 changes nothing.
/// They never use more than an outer limit, OMP_NUM_THREADS, or the cores and the CPU quota that
/// the process has.
/// Results never depend on the number of threads.
class ThreadLimit {
 public:
  explicit ThreadLimit(Index threads);
  ~ThreadLimit();
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

 private:
  Index outer_;
};

/// While it lives, long calls made on this thread call `poll` often, on this thread. To stop the
/// call, throw from it.
class Interruptible {
 public:
  explicit Interruptible(std::function<void()> poll);
  ~Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

 private:
  std::function<void()> poll_;
  const std::function<void()>* outer_;
};

}  // namespace millpond
