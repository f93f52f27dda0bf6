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
  /// Takes a lock that lasts until this closes or the process dies. False if another holds it.
  bool try_lock();

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_;
  int descriptor_;
};

std::string read_file(const std::filesystem::path& path);

/// Replaces the file in one step: whatever goes wrong, it holds the old bytes or the new ones.
/// A link is followed, and a replaced file keeps its permissions.
void write_file(const std::filesystem::path& path, const std::function<void(File&)>& fill);
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace millpond
