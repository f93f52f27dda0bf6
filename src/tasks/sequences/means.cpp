#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/stepping.hpp"
#include "tasks/sequences/summary.hpp"

namespace millpond::sequences {
namespace {

class Means final : public Summary {
 public:
  Means(NetworkPtr network, const SequenceOptions& options)
      : network_(std::move(network)),
        takes_last_(options.pooling == Pooling::last),
        segments_(takes_last_ ? 1 : options.segments) {}

  Index channels() const override { return network_->sizes().inputs; }
  Index features() const override { return segments_ * network_->sizes().features; }
  Value store() const override { return {{"network", network_->store()}}; }

  void write(ConstView sequence, std::span<double> row) const override {
    const Index step = std::min({steps_per_checkpoint(*network_), most_steps, sequence.rows});
    Stream stream(network_);
    Matrix states = Matrix::uninitialised(step, network_->sizes().features);
    std::ranges::fill(row, 0.0);
    in_pieces(sequence.rows, step, [&](Index first, Index count) {
      stream.advance(sequence.slice_rows(first, count), states.slice_rows(0, count));
      if (takes_last_) return copy(states.slice_rows(count - 1, 1), as_row(row));
      add_to_segments(states.slice_rows(0, count), first, sequence.rows, row);
    });
  }

 private:
  static constexpr Index most_steps = 32;

  /// A step that straddles two segments is shared between them. Lengths here are in 1/segments of
  /// a step.
  void add_to_segments(ConstView states, Index first, Index length, std::span<double> row) const {
    std::array<double, most_steps> shares{};
    for (Index segment = 0; segment < segments_; ++segment) {
      const Index begin = std::max(first, segment * length / segments_);
      const Index end =
          std::min(first + states.rows, ((segment + 1) * length + segments_ - 1) / segments_);
      for (Index t = begin; t < end; ++t) {
        shares[t - begin] = real(std::min((t + 1) * segments_, (segment + 1) * length) -
                                 std::max(t * segments_, segment * length)) /
                            real(length);
      }
      const auto mean = row.subspan(segment * states.cols, states.cols);
      if (begin < end) add_rows(states.slice_rows(begin - first, end - begin), shares, mean, mean);
    }
  }

  NetworkPtr network_;
  bool takes_last_;
  Index segments_;
};

}  // namespace

SummaryPtr means_of(NetworkPtr network, const SequenceOptions& options) {
  return std::make_shared<Means>(std::move(network), options);
}

}  // namespace millpond::sequences
