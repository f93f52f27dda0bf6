#include "base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <future>
#include <mutex>
#include <semaphore>
#include <thread>
#include <utility>

#include "base/checks.hpp"
#include "base/control_group.hpp"

namespace millpond {
namespace {

thread_local Index thread_limit = 0;
thread_local const std::function<void()>* current_poll = nullptr;

Index usable_cores() {
  Index cores = std::thread::hardware_concurrency();
#ifdef CPU_COUNT
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  static const double quota = std::ceil(GroupLimits::read().cores);
  cores = static_cast<Index>(std::min(real(cores), quota));
  // joblib and Dask set this in their workers to say that the other cores are taken.
  if (const char* text = std::getenv("OMP_NUM_THREADS")) {
    if (const Index asked = std::strtol(text, nullptr, 10); asked > 0) {
      cores = std::min(cores, asked);
    }
  }
  return std::max<Index>(cores, 1);
}

/// Keeps the first exception of a team of threads, and tells the others to give up.
class FirstFailure {
 public:
  void guard(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!error_) error_ = std::current_exception();
      happened_ = true;
    }
  }
  void give_up_if_any() const {
    if (happened_) throw std::runtime_error("another thread failed");
  }
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::mutex mutex_;
  std::exception_ptr error_;
  std::atomic<bool> happened_ = false;
};

}  // namespace

ThreadLimit::ThreadLimit(Index threads) : outer_(thread_limit) {
  Range::count(0, 4096).check("threads", threads);
  if (threads > 0) thread_limit = std::min(threads, available_threads());
}
ThreadLimit::~ThreadLimit() { thread_limit = outer_; }

Interruptible::Interruptible(std::function<void()> poll)
    : poll_(std::move(poll)), outer_(std::exchange(current_poll, &poll_)) {}
Interruptible::~Interruptible() { current_poll = outer_; }

Index available_threads() { return thread_limit > 0 ? thread_limit : usable_cores(); }

void checkpoint() {
  if (current_poll != nullptr) (*current_poll)();
}

void parallel_for(Index count, const std::function<void(Index)>& task) {
  const Index threads = count <= 1 ? 1 : std::min(available_threads(), count);
  if (threads == 1) return in_pieces(count, 1, [&](Index i, Index) { task(i); });

  std::atomic<Index> next = 0;
  FirstFailure failure;
  const auto work = [&] {
    const ThreadLimit no_nested_teams(1);
    const Interruptible watch([&, outer = current_poll] {
      failure.give_up_if_any();
      if (outer != nullptr) (*outer)();
    });
    for (Index i = next++; i < count; i = next++) {
      checkpoint();
      task(i);
    }
  };
  {
    std::counting_semaphore<> finished(0);
    std::vector<std::jthread> workers;
    failure.guard([&] {
      while (std::ssize(workers) < threads - 1) {
        workers.emplace_back([&] {
          failure.guard(work);
          finished.release();
        });
      }
      work();
      for (size_t waiting = workers.size(); waiting > 0; checkpoint()) {
        if (finished.try_acquire_for(std::chrono::milliseconds(20))) --waiting;
      }
    });
  }
  failure.rethrow();
}

void in_pieces(Index total, Index step, const std::function<void(Index, Index)>& piece) {
  for (Index first = 0; first < total; first += step) {
    checkpoint();
    piece(first, std::min(step, total - first));
  }
}

void run_abandonable(std::function<void()> job) {
  if (current_poll == nullptr) return job();
  std::future<void> running = std::async(std::launch::async, std::move(job));
  try {
    while (running.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
      checkpoint();
  } catch (...) {
    // These are waited for at exit, before LAPACK is unloaded.
    static std::mutex mutex;
    static std::vector<std::future<void>> abandoned;
    const std::scoped_lock lock(mutex);
    std::erase_if(abandoned, [](const auto& old) {
      return old.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    abandoned.push_back(std::move(running));
    throw;
  }
  running.get();
}

void Budget::run_within(double share, const std::function<void()>& job) const {
  struct OutOfTime : std::exception {};
  if (!seconds_) return job();
  const Interruptible watch([&, outer = current_poll] {
    if (outer != nullptr) (*outer)();
    if (has_spent(share)) throw OutOfTime();
  });
  try {
    checkpoint();
    job();
  } catch (const OutOfTime&) {
    return;
  }
}

ProgressCounter::ProgressCounter(const Progress& progress, Index done, Index total)
    : progress_(progress), done_(done), total_(total) {
  if (progress_) progress_(done_, total_);
}

void ProgressCounter::count_one() {
  const std::scoped_lock lock(mutex_);
  if (progress_) progress_(std::min(++done_, total_), total_);
}

}  // namespace millpond
