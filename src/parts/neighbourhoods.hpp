#pragma once

#include "millpond/parts/local.hpp"

namespace millpond {

/// Which channels of a field each of a Local's groups sees.
class Neighbourhoods {
 public:
  Neighbourhoods(const LocalOptions& options, Index channels);

  const LocalOptions& options() const { return options_; }
  Index groups() const { return options_.groups; }
  Index channels() const { return channels_; }
  /// Its own channels and those around them, then a flag for each open side of the field.
  Index seen() const { return std::ssize(sources_) / groups(); }
  void gather(std::span<const double> field, Index group, std::span<double> patch) const;

 private:
  LocalOptions options_;
  Index channels_;
  Integers sources_;  // a channel, or one of two constants
};

}  // namespace millpond
