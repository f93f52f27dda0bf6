#pragma once

#include "tasks/detection/recollection.hpp"

namespace millpond::detection {

/// Watches one signal at one time scale, through two small reservoirs.
class Watcher {
 public:
  enum class Sight { changes, level };
  struct Post {
    Index signal;
    /// About how many rows its state holds.
    Index span;
    Sight sight;
  };

  /// Empty if too few rows are clear of gaps. Otherwise it writes what `advance` would of the
  /// training rows, and the state after them.
  static std::optional<Watcher> fit(const Post& post, ConstView signals, Index most_points,
                                    Random random, std::span<double> strangeness, Vector& state);
  Watcher(const Value& stored, Index signals);
  Value store() const;

  const Post& post() const { return post_; }
  /// The numbers that carry it from one call to the next. They start as zeros.
  Index state_size() const;
  /// Writes how strange each row's state is: 0 at the usual distance from those of training, and 1
  /// at one that one in fifty exceed. It is 0 until its reservoirs have forgotten a start or a gap.
  void advance(ConstView signals, Index position, std::span<double> state,
               std::span<double> strangeness) const;

 private:
  struct Block;
  Watcher(const Post& post, Random& random);
  Index dilation() const;
  /// How far a gap of so many rows, with this jump across it, may have moved the state.
  double echo_of(double jump, double gap) const;
  /// Takes rows until the block is full.
  void drive(ConstView signals, Index position, std::span<double> state, Block& block) const;
  void whiten(std::span<float> points) const;
  /// As `advance`, but it writes distances, and NaN where it is blind.
  void measure(ConstView signals, Index position, std::span<double> state,
               std::span<double> distances) const;
  void normalise(std::span<double> distances) const;

  Post post_;
  std::vector<multiscale::Scale> scales_;
  Floats centre_;
  Floats axes_;  // a row for each unit
  Recollection known_;
  double size_ = 1;  // the deviation of its input
  double usual_step_ = 0;
  double usual_ = std::numeric_limits<double>::infinity();
  double spread_ = 1;
};

}  // namespace millpond::detection
