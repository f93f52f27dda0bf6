#include <set>

#include "experiments/tuning/space_builder.hpp"
#include "shared.hpp"

// A kind of reservoir that is written in Python. `Kind` in custom.py is the other half.

namespace millpond::python {
namespace {

class CustomNetwork final : public Network {
 public:
  explicit CustomNetwork(Shared built)
      : built_(std::move(built)),
        first_(built_.call<Matrix>("first_state")),
        inputs_(built_.call<Index>("inputs")) {}

  Sizes sizes() const override { return {inputs_, first_.size(), first_.size(), 0}; }
  void start(std::span<double> state) const override { std::ranges::copy(first_, state.begin()); }
  Value store() const override { return built_.call<Value>("store"); }

  void advance(ConstView inputs, std::span<double> state, std::span<double>,
               View features) const override {
    if (inputs.rows == 0) return;
    copy(built_.call<Matrix>("advance", state, Matrix(inputs)), features);
    std::ranges::copy(features.row(features.rows - 1), state.begin());
  }

 private:
  Shared built_;
  Matrix first_;
  Index inputs_;
};

class CustomReservoir final : public Reservoir {
 public:
  explicit CustomReservoir(Shared described) : described_(std::move(described)) {}

  Value settings() const override { return described_.call<Value>("settings"); }
  Index units() const override { return described_.call<Index>("units"); }
  ReservoirPtr with(const Value& changes) const override {
    return std::make_shared<CustomReservoir>(described_.call<Shared>("changed", changes));
  }
  std::vector<Dimension> search_space(Aim, Index) const override {
    SpaceBuilder builder(described_.call<Value>("search_ranges"));
    return builder.finish([](const Value&) {}).dimensions;
  }

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs&) const override {
    return std::make_shared<CustomNetwork>(described_.call<Shared>("build", inputs));
  }

  Shared described_;
};

void add_kinds(const Value& value, std::set<std::string>& kinds) {
  if (value.type() == Value::Type::list) {
    for (const Value& item : value.list()) add_kinds(item, kinds);
  } else if (value.type() == Value::Type::map) {
    for (const auto& [key, item] : value.map()) {
      if (key == "kind" && item.type() == Value::Type::text) kinds.insert(item.text());
      add_kinds(item, kinds);
    }
  }
}

}  // namespace

void bind_custom_reservoir(nb::module_& module) {
  module.def("register_reservoir", [](std::string name, nb::object object) {
    const Shared kind(std::move(object));
    register_reservoir(
        {std::move(name),
         [=](const Value& settings) {
           return std::make_shared<CustomReservoir>(kind.call<Shared>("described", settings));
         },
         [=](const Value& stored) {
           return std::make_shared<CustomNetwork>(kind.call<Shared>("restored", stored));
         }});
  });
  module.def("kinds_in", [](const ModelFile& file) {
    std::set<std::string> kinds;
    add_kinds(file.model, kinds);
    return std::vector(kinds.begin(), kinds.end());
  });
}

}  // namespace millpond::python
