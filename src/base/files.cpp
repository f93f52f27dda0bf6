#include "base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/checks.hpp"

namespace millpond {

namespace fs = std::filesystem;

File::File(fs::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  check(descriptor_ >= 0);
}

File::File(fs::path path, Borrowed already_open)
    : path_(std::move(path)), descriptor_(fcntl(already_open.descriptor, F_DUPFD_CLOEXEC, 0)) {
  check(descriptor_ >= 0);
}

File::~File() { close(descriptor_); }

void File::check(bool succeeded) const {
  if (!succeeded) throw fs::filesystem_error("", path_, {errno, std::generic_category()});
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    check(count >= 0 || errno == EINTR);
    if (count > 0) bytes.remove_prefix(count);
  }
}

std::string File::read_all() {
  const auto require_fits = [&](Index size) {
    require(size <= limits::file_bytes, path_.string(), " is larger than the limit of ",
            limits::file_bytes, " bytes");
  };
  if (fs::is_regular_file(path_)) require_fits(static_cast<Index>(fs::file_size(path_)));
  std::string bytes;
  std::array<char, 1 << 16> buffer{};
  while (const ssize_t count = read(descriptor_, buffer.data(), buffer.size())) {
    check(count >= 0 || errno == EINTR);
    if (count > 0) bytes.append(buffer.data(), count);
    require_fits(std::ssize(bytes));
  }
  return bytes;
}

void File::write_at(Index offset, std::string_view bytes) {
  for (Index done = 0; done < std::ssize(bytes);) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data() + done, bytes.size() - done, offset + done);
    check(count >= 0);
    done += count;
  }
}

std::string File::read_at(Index offset, Index count) const {
  std::string bytes(count, '\0');
  const ssize_t got = pread(descriptor_, bytes.data(), count, offset);
  check(got >= 0);
  bytes.resize(got);
  return bytes;
}

void File::flush_to_disk() { check(fsync(descriptor_) == 0); }

File::Lock File::try_lock() {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return Lock::taken;
  return errno == EWOULDBLOCK ? Lock::busy : Lock::unsupported;
}

bool File::is_still_at_its_path() const { return is_open_on(descriptor_, path_); }

bool is_open_on(int descriptor, const fs::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

std::string read_file(const fs::path& path) { return File(path, O_RDONLY).read_all(); }

}  // namespace millpond
