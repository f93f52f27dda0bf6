#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "millpond/base/value.hpp"

namespace millpond {

/// The one file format of C++, Python and the command: data only, with a version and a checksum.
/// docs/formats.md describes it. Whatever is wrong with a file, std::invalid_argument says so.
struct ModelFile {
  static constexpr Index format_version = 2;

  std::string kind;
  Value model;
  /// For front ends: column names, the time axis, labels. The library does not read them.
  Value notes;
  /// Where it came from, for messages.
  std::string source = "the model";
  /// That it was read in. It is written in the same, so that its notes keep their meaning.
  Index version = format_version;

  template <class Model>
  static ModelFile of(const Model& model, Value notes = {}) {
    return {std::string(Model::kind), model.store(), std::move(notes)};
  }
  template <class Model>
  Model as() const {
    std::optional<Model> result;
    restore(Model::kind, [&](const Value& stored) { result.emplace(Model::restore(stored)); });
    return *std::move(result);
  }

  std::string to_bytes() const;
  static ModelFile from_bytes(std::string_view bytes, std::string source = "the model");
  /// Replaces the file in one step; if that fails, the old one is intact.
  void write(const std::filesystem::path& path) const;
  static ModelFile read(const std::filesystem::path& path);

 private:
  void restore(std::string_view wanted_kind,
               const std::function<void(const Value&)>& restore_model) const;
};

template <class Model>
void save(const Model& model, const std::filesystem::path& path) {
  ModelFile::of(model).write(path);
}

/// For example, `load<Forecaster>("lorenz.millpond")`.
template <class Model>
Model load(const std::filesystem::path& path) {
  return ModelFile::read(path).as<Model>();
}

}  // namespace millpond
