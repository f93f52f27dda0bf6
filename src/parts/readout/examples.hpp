#pragma once

#include <functional>

#include "millpond/parts/readout.hpp"

namespace millpond {

/// How the solvers see one example: [1 | features − origin | targets − origin]. The origin is near
/// the mean, so that an offset costs no accuracy. With no intercept it is zero, and so is the 1.
struct Centring {
  Index features = 0;
  Index outputs = 0;
  bool intercept = true;
  Vector origin = {};

  Index unknowns() const { return 1 + features; }
  Index width() const { return unknowns() + outputs; }

  /// The readout, in the original coordinates, from one row of unknowns for each output.
  Readout readout(ConstView solution, double ridge) const;
};

/// The rows of a regression, which a solver may read several times. As many of the last as fit in
/// the working memory are kept, and the rest are produced again for each reading.
class Examples {
 public:
  /// The working memory of a large fit, in squares of the number of features.
  static constexpr Index squares = 8;

  struct Shape {
    Index most_rows;
    Index features;
    Index outputs;
    bool intercept;
    /// The multiplications that it takes to produce a row.
    Index products = 0;
  };

  class Sink {
   public:
    using Fill = std::function<void(Index first, View features, View targets)>;
    /// Has `fill` write `count` examples, in order, a few at a time. Those with a NaN among their
    /// targets are then dropped. `weights` is empty, or a column that multiplies each one's
    /// squared error.
    void append(Index count, const Fill& fill, ConstView weights = {});

   private:
    friend Examples;
    Sink(Examples& owner, const std::function<void(ConstView)>& visit, View buffer)
        : owner_(owner), visit_(visit), block_(buffer) {
      choose_buffer();
    }
    void choose_buffer();
    void seal_block();
    void flush();

    Examples& owner_;
    const std::function<void(ConstView)>& visit_;
    View block_;
    View buffer_;  // the block or the kept rows; empty once the rest are known
    Index sealed_ = 0;
    Index filled_ = 0;
    Index flushed_ = 0;
  };

  /// `produce` must append the same examples each time that it is called. After the first, the sink
  /// may stop asking for them part of the way through.
  Examples(Shape shape, std::function<void(Sink&)> produce);

  /// With the origin already chosen.
  Examples(const Centring& centring, Index most_rows, std::function<void(Sink&)> produce);

  /// Where rows must be produced again, small blocks stay in cache and large ones suit products.
  enum class Blocks { large, small };
  /// Shows `visit` every example, in blocks of centred rows. Throws if there are none.
  void scan(const std::function<void(ConstView)>& visit, Blocks blocks = Blocks::large);
  void scan_if_any(const std::function<void(ConstView)>& visit, Blocks blocks = Blocks::large);
  /// For a solver that reads the examples once: they pass through a block that stays in cache.
  void keep_none();
  /// Gives back the memory. A later scan produces the examples again.
  void release();

  Index most_rows() const { return shape_.most_rows; }
  /// Of a later scan, for each number: the operations that a matrix product would do in that time.
  double cost_of_reading() const;

  // Known after the first scan.
  const Centring& centring() const { return centring_; }
  Index rows() const { return rows_; }

 private:
  View stored(Index first, Index count);

  Shape shape_;
  Centring centring_;
  std::function<void(Sink&)> produce_;
  Index passing_rows_;  // the first so many are never kept
  Index block_capacity_;
  Matrix storage_;  // a block for those, and then the rest
  Index rows_ = 0;
  bool kept_ = false;
};

/// Throws NumericalFailure unless these sums over the examples are finite.
void require_finite_sums(std::span<const double> sums);

}  // namespace millpond
