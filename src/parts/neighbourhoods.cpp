#include "parts/neighbourhoods.hpp"

#include "base/checks.hpp"
#include "base/memory.hpp"

namespace millpond {
namespace {

constexpr std::int32_t always_zero = -1, always_one = -2;

struct Axis {
  Index size;
  Index own;  // to each group
  Index overlap;
  Edge edge;

  /// −1 beyond an open edge.
  Index place(Index wanted) const {
    const auto wrapped = [&](Index period) { return (wanted % period + period) % period; };
    if (edge == Edge::periodic) return wrapped(size);
    if (edge == Edge::open) return wanted >= 0 && wanted < size ? wanted : -1;
    return std::min(wrapped(2 * size), 2 * size - 1 - wrapped(2 * size));
  }

  /// One readout serves every group, so it must be told which of them lie at an open edge.
  void add_flags(Index first, Integers& sources) const {
    if (edge != Edge::open) return;
    sources.push_back(first == 0 ? always_one : always_zero);
    sources.push_back(first + own == size ? always_one : always_zero);
  }
};

}  // namespace

Neighbourhoods::Neighbourhoods(const LocalOptions& options, Index channels)
    : options_(options), channels_(channels) {
  Range::count(1, limits::channels).check("the number of channels", channels);
  require(channels % groups() == 0, "the ", channels, " channels cannot be cut into ", groups(),
          " equal groups");
  const bool is_plane = options.shape.size() == 2;
  const Index rows = is_plane ? options.shape[0] : 1;
  const Index cols = options.shape.empty() ? channels : options.shape.back();
  const Index own = channels / groups();
  require(rows * cols == channels, "a field of ", rows, " by ", cols, " has ", rows * cols,
          " channels, got ", channels);
  require(cols % own == 0 || own % cols == 0, "each group must be an equal part of a row of ", cols,
          ", or whole rows; ", groups(), " groups would have ", own, " channels each");
  const Axis down{rows, std::max<Index>(own / cols, 1), is_plane ? options.overlap : 0,
                  is_plane ? options.edges.front() : Edge::periodic};
  const Axis across{cols, std::min(own, cols), options.overlap, options.edges.back()};
  require_memory(
      real(groups()) * real(down.own + 2 * down.overlap) * real(across.own + 2 * across.overlap),
      "an overlap of ", options.overlap);
  for (Index first = 0; first < channels; first += own) {
    const Index top = first / cols, left = first % cols;
    for (Index r = top - down.overlap; r < top + down.own + down.overlap; ++r) {
      for (Index c = left - across.overlap; c < left + across.own + across.overlap; ++c) {
        const Index row = down.place(r), col = across.place(c);
        sources_.push_back(row < 0 || col < 0 ? always_zero
                                              : static_cast<std::int32_t>(row * cols + col));
      }
    }
    down.add_flags(top, sources_);
    across.add_flags(left, sources_);
  }
}

void Neighbourhoods::gather(std::span<const double> field, Index group,
                            std::span<double> patch) const {
  const std::int32_t* source = &sources_[group * patch.size()];
  for (double& value : patch) {
    value = *source >= 0 ? field[*source] : *source == always_one ? 1 : 0;
    ++source;
  }
}

}  // namespace millpond
