#include "parts/readout/examples.hpp"

#include <algorithm>

#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"

namespace millpond {
namespace {

constexpr Index block_rows = kernels::gram_depth;
Index padded_width(const Centring& centring) { return (centring.width() + 7) / 8 * 8; }

Index cached_rows(const Centring& centring) {
  return 24 * std::clamp<Index>(2000 / centring.width(), 1, 8);
}

}  // namespace

Readout Centring::readout(ConstView solution, double ridge) const {
  Vector intercepts(outputs);
  for (Index o = 0; intercept && o < outputs; ++o) {
    long double sum = static_cast<long double>(origin[features + o]) + solution(o, 0);
    for (Index j = 0; j < features; ++j) {
      sum -= static_cast<long double>(origin[j]) * solution(o, 1 + j);
    }
    intercepts[o] = static_cast<double>(sum);
  }
  return {Matrix(solution.slice_cols(1, features)), std::move(intercepts), ridge};
}

Examples::Examples(Shape shape, std::function<void(Sink&)> produce)
    : shape_(shape),
      centring_{shape.features, shape.outputs, shape.intercept},
      produce_(std::move(produce)) {
  require(shape.features > 0 && shape.outputs > 0, "a readout needs features and targets, got ",
          shape.features, " and ", shape.outputs, " columns");
  const double square = real(centring_.width()) * real(centring_.width());
  require_memory(squares * square, "a readout on ", shape.features, " features");
  // The promise is 256 MB or 8 squares. Beside these rows stand three squares and some blocks.
  const double room = std::max(256e6 / sizeof(double), squares * square) * 0.97 - 3 * square -
                      4 * real(block_rows * padded_width(centring_));
  const auto rows_in = [&](double numbers) {
    return static_cast<Index>(numbers / real(padded_width(centring_) * block_rows)) * block_rows;
  };
  const Index block = std::max(rows_in(1e6), 4 * block_rows);
  const Index keepable = rows_in(room) - block;
  // Keeping a small share, or rows that cost little to produce, would only take memory.
  const bool keeps_some = shape.products > 0 && 3 * keepable > shape.most_rows;
  passing_rows_ =
      shape.most_rows <= rows_in(room) ? 0 : shape.most_rows - (keeps_some ? keepable : 0);
  block_capacity_ = passing_rows_ > 0 ? block : 0;
}

Examples::Examples(const Centring& centring, Index most_rows, std::function<void(Sink&)> produce)
    : Examples({most_rows, centring.features, centring.outputs, centring.intercept},
               std::move(produce)) {
  centring_ = centring;
}

View Examples::stored(Index first, Index count) {
  return storage_.slice_rows(first, count).slice_cols(0, centring_.width());
}

double Examples::cost_of_reading() const {
  return std::lerp(50.0, 90 + 6 * real(shape_.products) / real(shape_.features),
                   real(passing_rows_) / real(std::max<Index>(shape_.most_rows, 1)));
}

void Examples::scan(const std::function<void(ConstView)>& visit, Blocks blocks) {
  scan_if_any(visit, blocks);
  if (rows_ == 0)
    throw NumericalFailure("there is no row with all of its targets to fit the readout on");
}

void Examples::scan_if_any(const std::function<void(ConstView)>& visit, Blocks blocks) {
  if (storage_.size() == 0) {
    storage_ = Matrix::uninitialised(block_capacity_ + shape_.most_rows - passing_rows_ + 1,
                                     padded_width(centring_));
  }
  if (!kept_ || passing_rows_ > 0) {
    const bool is_small = blocks == Blocks::small && !centring_.origin.empty();
    Sink sink(
        *this, visit,
        stored(0, is_small ? std::min(cached_rows(centring_), block_capacity_) : block_capacity_));
    produce_(sink);
    sink.seal_block();
    if (!kept_) rows_ = sink.flushed_ + sink.filled_;
    if (sink.flushed_ < passing_rows_) sink.flush();
    kept_ = true;
  }
  if (rows_ > passing_rows_) visit(stored(block_capacity_, rows_ - passing_rows_));
}

void Examples::keep_none() {
  release();
  passing_rows_ = shape_.most_rows;
  block_capacity_ = block_rows * (available_threads() > 1 ? 8 : 1);  // enough to share out
}

void Examples::release() {
  storage_ = {};
  kept_ = false;
}

void Examples::Sink::choose_buffer() {
  const Index passing = owner_.passing_rows_ - flushed_;
  const Index first_kept = owner_.block_capacity_;
  buffer_ = passing > 0
                ? block_.slice_rows(0, std::min(block_.rows, passing))
                : owner_.stored(first_kept, owner_.kept_ ? 0 : owner_.storage_.rows() - first_kept);
}

void Examples::Sink::append(Index count, const Fill& fill, ConstView weights) {
  const Centring& centring = owner_.centring_;
  const View& buffer = buffer_;
  for (Index first = 0; first < count && buffer.rows > 0;) {
    checkpoint();
    // The first block sets the origin.
    const Index end = std::min(
        sealed_ + (centring.origin.empty() ? block_rows : cached_rows(centring)), buffer.rows);
    const Index room = end - filled_;
    const View fresh = buffer.slice_rows(filled_, std::min(count - first, room));
    const View targets = fresh.slice_cols(centring.unknowns(), centring.outputs);
    fill(first, fresh.slice_cols(1, centring.features), targets);
    for (Index r = 0; r < fresh.rows; ++r, ++first) {
      fresh(r, 0) = weights.rows > 0 ? std::sqrt(weights(first, 0)) : 1;  // until it is sealed
      if (fresh(r, 0) == 0 ||
          std::ranges::any_of(targets.row(r), [](double y) { return std::isnan(y); }))
        continue;
      const auto place = buffer.row(filled_++);
      if (place.data() != fresh.row(r).data()) std::ranges::copy(fresh.row(r), place.begin());
    }
    if (filled_ == end) seal_block();
    if (filled_ == buffer.rows) flush();
  }
}

void Examples::Sink::seal_block() {
  Centring& centring = owner_.centring_;
  const View block = buffer_.slice_rows(sealed_, filled_ - sealed_);
  const View data = block.slice_cols(1, block.cols - 1);
  if (centring.origin.empty() && block.rows > 0) {
    centring.origin.assign(data.cols, 0.0);
    // Averaging differences from the first row makes a constant column exactly zero.
    for (Index r = 0; centring.intercept && r < data.rows; ++r) {
      for (Index c = 0; c < data.cols; ++c) centring.origin[c] += data(r, c) - data(0, c);
    }
    scale(1 / real(data.rows), centring.origin);
    if (centring.intercept) add_scaled(1, data.row(0), centring.origin);
  }
  for (Index r = 0; r < block.rows; ++r) {
    if (centring.intercept) add_scaled(-1, centring.origin, data.row(r));
    if (block(r, 0) != 1) scale(block(r, 0), data.row(r));
    if (!centring.intercept) block(r, 0) = 0;
  }
  sealed_ = filled_;
}

void Examples::Sink::flush() {
  if (filled_ > 0) visit_(buffer_.slice_rows(0, filled_));
  flushed_ += filled_;
  sealed_ = filled_ = 0;
  choose_buffer();
}

void require_finite_sums(std::span<const double> sums) {
  if (all_finite(sums)) return;
  throw NumericalFailure(
      "the states overflowed or are NaN, so no readout can be fitted; in an ESN, bound the "
      "activation, or lower the "
      "spectral radius or the input scaling");
}

}  // namespace millpond
