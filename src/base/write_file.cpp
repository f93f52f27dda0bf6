#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <memory>
#include <optional>

#include "base/checks.hpp"
#include "base/files.hpp"

namespace millpond {
namespace {

namespace fs = std::filesystem;

/// The path, and then what each link leads to. The last need not exist.
std::vector<fs::path> chain_of_links(const fs::path& path) {
  constexpr size_t most_links = 40;
  std::vector<fs::path> chain{path};
  while (chain.size() <= most_links && fs::is_symlink(chain.back()))
    chain.push_back(chain.back().parent_path() / fs::read_symlink(chain.back()));
  return chain;
}

/// The descriptor that a name such as /dev/fd/3 stands for, or the standard stream that already
/// goes to this file. Opening it again would lose its place, and replacing it what it holds.
std::optional<int> own_stream(std::span<const fs::path> chain) {
  for (const fs::path& link : chain) {
    const std::string name = link.filename();
    int descriptor = -1;
    std::from_chars(name.data(), name.data() + name.size(), descriptor);
    if (fs::weakly_canonical(link.parent_path()).filename() == "fd" && is_open_on(descriptor, link))
      return descriptor;
  }
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (is_open_on(descriptor, chain.front())) return descriptor;
  }
  return std::nullopt;
}

// A draft is locked for as long as its writer lives, so one that can be locked was abandoned. Only
// the holder of the lock renames or removes it. Process numbers would not do: containers share
// them.

fs::path draft_path(const fs::path& folder, Index slot) {
  return folder / concat(".millpond-draft-", slot);
}

void remove_abandoned_drafts(const fs::path& folder) {
  constexpr Index usual_slots = 16;
  for (Index slot = 0;; ++slot) {
    const fs::path path = draft_path(folder, slot);
    if (!fs::is_regular_file(path)) {
      if (slot >= usual_slots) return;
      continue;
    }
    try {
      File draft(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK);
      if (draft.try_lock() == File::Lock::taken && draft.is_still_at_its_path()) fs::remove(path);
    } catch (const fs::filesystem_error&) {
      continue;  // it has just been renamed, or is another user's
    }
  }
}

std::unique_ptr<File> new_draft(const fs::path& folder) {
  for (Index slot = 0;; ++slot) {
    try {
      auto draft = std::make_unique<File>(draft_path(folder, slot), O_WRONLY | O_CREAT | O_EXCL);
      if (draft->try_lock() != File::Lock::busy && draft->is_still_at_its_path()) return draft;
    } catch (const fs::filesystem_error& error) {
      if (error.code() != std::errc::file_exists) throw;
    }
  }
}

void replace_file(const fs::path& target, const std::function<void(File&)>& fill) {
  remove_abandoned_drafts(target.parent_path());
  const auto draft = new_draft(target.parent_path());
  try {
    if (fs::exists(target)) fs::permissions(draft->path(), fs::status(target).permissions());
    fill(*draft);
    draft->flush_to_disk();
    fs::rename(draft->path(), target);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft->path(), ignored);
    throw;
  }
}

}  // namespace

void write_file(const fs::path& path, const std::function<void(File&)>& fill) try {
  const std::vector<fs::path> chain = chain_of_links(path);
  if (const auto descriptor = own_stream(chain)) {
    File stream(path, File::Borrowed{*descriptor});
    fill(stream);
  } else if (fs::exists(path) && !fs::is_regular_file(path)) {
    File device(path, O_WRONLY);
    fill(device);
  } else {
    replace_file(chain.back(), fill);
  }
} catch (const fs::filesystem_error& error) {
  throw fs::filesystem_error("cannot write", path, error.code());
}

void write_file(const fs::path& path, std::string_view bytes) {
  write_file(path, [&](File& file) { file.write(bytes); });
}

}  // namespace millpond
