#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "millpond/base/matrix.hpp"

namespace millpond {

/// An open file. Every failure throws std::filesystem::filesystem_error.
class File {
 public:
  /// `flags` are those of open(2).
  File(std::filesystem::path path, int flags);
  /// Shares the position and mode of a descriptor that stays open. `path` is for messages.
  struct Borrowed {
    int descriptor;
  };
  File(std::filesystem::path path, Borrowed already_open);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  void write(std::string_view bytes);
  /// Reads to the end. Refuses more than limits::file_bytes.
  std::string read_all();
  void write_at(Index offset, std::string_view bytes);
  /// Fewer bytes than asked for where the file ends.
  std::string read_at(Index offset, Index count) const;
  void flush_to_disk();
  /// Takes a lock that lasts until this closes or the process dies.
  enum class Lock { taken, busy, unsupported };
  Lock try_lock();
  /// False once it has been renamed or removed.
  bool is_still_at_its_path() const;
  const std::filesystem::path& path() const { return path_; }

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_;
  int descriptor_;
};

bool is_open_on(int descriptor, const std::filesystem::path& path);

std::string read_file(const std::filesystem::path& path);

/// Replaces the file in one step: whatever goes wrong, it holds the old bytes or the new ones.
/// A link is followed, and a replaced file keeps its permissions. A device, a pipe or one of the
/// process's own streams, such as /dev/stdout, is written to as it stands.
void write_file(const std::filesystem::path& path, const std::function<void(File&)>& fill);
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace millpond
