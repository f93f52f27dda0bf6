#include "base/fields.hpp"
#include "millpond/parts/esn.hpp"
#include "millpond/parts/local.hpp"
#include "millpond/parts/nvar.hpp"
#include "millpond/parts/stack.hpp"
#include "parts/esn/network.hpp"
#include "parts/extra_features.hpp"
#include "parts/sorn/network.hpp"

// The one place that lists the kinds of reservoir, and the kinds of network that they build.

namespace millpond {
namespace {

template <class Product>
struct Kind {
  std::string_view name;
  Product (*make)(const Value&);
};

template <class Product>
Product make_kind(std::initializer_list<Kind<Product>> kinds, std::string_view name,
                  const Value& value) {
  std::vector<std::string_view> names;
  for (const auto& kind : kinds) names.push_back(kind.name);
  return kinds.begin()[find_name("kind of reservoir", name, names)].make(value.without("kind"));
}

template <class Described, class Options>
ReservoirPtr from_options(const Value& settings) {
  return std::make_shared<Described>(read_options<Options>(settings));
}

template <class Described>
ReservoirPtr from_settings(const Value& settings) {
  return std::make_shared<Described>(Described::from_settings(settings));
}

}  // namespace

ReservoirPtr make_reservoir(const Value& settings) {
  const Value* kind = settings.find("kind");
  return make_kind<ReservoirPtr>(
      {
          {"esn", from_options<Esn, EsnOptions>},
          {"sorn", from_settings<Sorn>},
          {"nvar", from_options<Nvar, NvarOptions>},
          {"stack", from_settings<Stack>},
          {"local", from_settings<Local>},
      },
      kind != nullptr ? kind->text("kind") : "esn", settings);
}

NetworkPtr restore_network(const Value& stored) {
  return make_kind<NetworkPtr>(
      {
          {"esn", EsnNetwork::restore},
          {"sorn", sorn::SornNetwork::restore},
          {"nvar", Nvar::restore_network},
          {"stack", Stack::restore_network},
          {"local", Local::restore_network},
          {"extra_features", restore_extra_features},
      },
      stored["kind"].text(), stored);
}

}  // namespace millpond
