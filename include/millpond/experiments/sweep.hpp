#pragma once

#include <filesystem>
#include <memory>

#include "millpond/experiments/grid.hpp"

namespace millpond {

class Journal;

/// An grid whose results go to a folder as they complete. However it is stopped, opening the
/// folder again with the same study carries on, and ends with the same bytes. docs/formats.md
/// describes the files.
class Sweep {
 public:
  static constexpr Index format_version = 1;

  /// Throws if the folder holds another study, or files that would be overwritten, or is in use.
  Sweep(Study study, const std::filesystem::path& folder);
  ~Sweep();
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;

  /// Runs what is left on all cores, then writes the tables.
  void run(const Progress& progress = {});

  // To run the batches elsewhere: `record` what `grid().run(batch, ...)` reports for each batch
  // that is not done, then `write_tables`.
  const Grid& grid() const { return grid_; }
  Index trials_done() const;
  bool is_done(const Grid::Batch& batch) const;
  void record(Index point, Index trial, const GridResult& result);
  void write_tables() const;

 private:
  Grid grid_;
  std::filesystem::path folder_;
  std::unique_ptr<Journal> journal_;
};

}  // namespace millpond
