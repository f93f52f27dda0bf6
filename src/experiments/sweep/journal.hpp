#pragma once

#include "base/files.hpp"
#include "millpond/experiments/grid.hpp"

namespace millpond {

/// Results on disk, each in a slot of its own with a checksum. The file therefore does not depend
/// on the order in which trials finish, and a torn or unwritten slot reads as not done. Threads may
/// use different slots at once.
class Journal {
 public:
  /// Throws if another process has it open.
  Journal(const std::filesystem::path& path, Index values_per_result);

  void write(Index slot, const GridResult& result);
  std::optional<GridResult> read(Index slot) const;

 private:
  File file_;
  Index values_;
  Index slot_bytes_;
};

}  // namespace millpond
