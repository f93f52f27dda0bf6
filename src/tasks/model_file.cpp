#include "millpond/tasks/model_file.hpp"

#include <cstring>

#include "base/checks.hpp"
#include "base/encoding.hpp"
#include "base/files.hpp"
#include "tasks/format_1.hpp"

namespace millpond {
namespace {

// The document is a map whose first entry is the format's name, and whose last is a one-element
// array that ends the file with the CRC-32 of every byte before it.
constexpr std::string_view format_name = "millpond-model";
constexpr size_t format_name_offset = 9;
constexpr size_t checksum_bytes = sizeof(std::uint32_t);

std::string checksum_of(std::string_view file) {
  const std::uint32_t crc = crc32(file.substr(0, file.size() - checksum_bytes));
  return {reinterpret_cast<const char*>(&crc), checksum_bytes};
}

void blaming_the_file(const std::string& source, const std::function<void()>& read) {
  try {
    read();
  } catch (const std::invalid_argument& error) {
    refuse(source, " is damaged: ", error.what());
  }
}

}  // namespace

std::string ModelFile::to_bytes() const {
  std::string bytes = to_cbor({{"format", format_name},
                               {"version", version},
                               {"kind", kind},
                               {"model", model},
                               {"notes", notes},
                               {"crc32", Integers{0}}});
  return bytes.replace(bytes.size() - checksum_bytes, checksum_bytes, checksum_of(bytes));
}

ModelFile ModelFile::from_bytes(std::string_view bytes, std::string source) {
  require(bytes.size() > format_name_offset &&
              bytes.substr(format_name_offset).starts_with(format_name),
          source, " is not a Millpond model file");
  ModelFile file{.kind = {}, .model = {}, .notes = {}, .source = std::move(source)};
  Value document;
  blaming_the_file(file.source, [&] {
    require(bytes.ends_with(checksum_of(bytes)),
            "its checksum does not match; it was cut short or altered");
    document = from_cbor(bytes);
    file.version = document["version"].integer("version");
    Range::at_least(1).check("version", file.version);
  });
  require(file.version <= format_version, file.source, " has format version ", file.version,
          ", and this release reads up to version ", format_version, "; upgrade Millpond");
  blaming_the_file(file.source, [&] {
    file.kind = document["kind"].text("kind");
    file.model = document["model"];
    file.notes = document["notes"];
  });
  return file;
}

void ModelFile::restore(std::string_view wanted_kind,
                        const std::function<void(const Value&)>& restore_model) const {
  require(kind == wanted_kind, source, " holds a ", kind, ", not a ", wanted_kind);
  blaming_the_file(source,
                   [&] { restore_model(version == 1 ? from_format_1(kind, model) : model); });
}

void ModelFile::write(const std::filesystem::path& path) const { write_file(path, to_bytes()); }

ModelFile ModelFile::read(const std::filesystem::path& path) {
  return from_bytes(read_file(path), path.string());
}

}  // namespace millpond
