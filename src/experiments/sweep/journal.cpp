#include "experiments/sweep/journal.hpp"

#include <fcntl.h>

#include <cmath>
#include <cstring>

#include "base/checks.hpp"
#include "base/encoding.hpp"

namespace millpond {
namespace {

/// A slot is the values, then the status, then the CRC-32 of both.
constexpr Index word = sizeof(std::uint32_t);

}  // namespace

Journal::Journal(const std::filesystem::path& path, Index values_per_result)
    : file_(path, O_RDWR | O_CREAT),
      values_(values_per_result),
      slot_bytes_(values_ * Index{sizeof(double)} + 2 * word) {
  // A file system without locks is no reason to refuse the work.
  require(file_.try_lock() != File::Lock::busy, "another sweep is running in ",
          path.parent_path().string());
}

void Journal::write(Index slot, const GridResult& result) {
  require(std::ssize(result.values) == values_, "a result has ", result.values.size(),
          " values, not ", values_);
  std::string bytes;
  const auto append = [&](auto number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  for (const double value : result.values) append(std::isnan(value) ? not_a_number : value);
  append(static_cast<std::uint32_t>(result.status));
  append(crc32(bytes));
  file_.write_at(slot * slot_bytes_, bytes);
}

std::optional<GridResult> Journal::read(Index slot) const {
  const std::string bytes = file_.read_at(slot * slot_bytes_, slot_bytes_);
  if (std::ssize(bytes) < slot_bytes_) return std::nullopt;
  std::uint32_t status = 0;
  std::uint32_t checksum = 0;
  std::memcpy(&status, &bytes[slot_bytes_ - 2 * word], word);
  std::memcpy(&checksum, &bytes[slot_bytes_ - word], word);
  if (checksum != crc32(bytes.substr(0, slot_bytes_ - word)) ||
      status > static_cast<std::uint32_t>(Status::failed)) {
    return std::nullopt;
  }
  GridResult result{static_cast<Status>(status), Vector(values_)};
  std::memcpy(result.values.data(), bytes.data(), values_ * sizeof(double));
  return result;
}

}  // namespace millpond
