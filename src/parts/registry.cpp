#include <mutex>

#include "base/fields.hpp"
#include "millpond/parts/analogue.hpp"
#include "millpond/parts/embedding.hpp"
#include "millpond/parts/es2n.hpp"
#include "millpond/parts/esn.hpp"
#include "millpond/parts/euler.hpp"
#include "millpond/parts/lif.hpp"
#include "millpond/parts/local.hpp"
#include "millpond/parts/multiscale.hpp"
#include "millpond/parts/nvar.hpp"
#include "millpond/parts/sorn.hpp"
#include "millpond/parts/stack.hpp"
#include "millpond/parts/window.hpp"
#include "parts/extra_features.hpp"

namespace millpond {
namespace {

template <class... Kinds>
std::vector<ReservoirKind> kinds_of() {
  return {ReservoirKind::of<Kinds>()...};
}

class Registry {
 public:
  /// It is never destroyed, since a kind may belong to an interpreter that has gone by then.
  static Registry& instance() {
    static auto* const registry = new Registry;
    return *registry;
  }

  void add(ReservoirKind kind) {
    const std::scoped_lock lock(mutex_);
    const auto same = std::ranges::find(kinds_, kind.name, &ReservoirKind::name);
    require(same >= kinds_.begin() + built_in_, "the kind '", kind.name, "' is built in");
    std::swap(same == kinds_.end() ? kinds_.emplace_back() : *same, kind);
  }

  ReservoirKind find(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string_view> names;
    for (const ReservoirKind& kind : kinds_) names.emplace_back(kind.name);
    return kinds_[find_name("kind of reservoir", name, names)];
  }

 private:
  std::mutex mutex_;
  std::vector<ReservoirKind> kinds_ = kinds_of<Esn, Sorn, Nvar, Stack, Local, Analogue, Window,
                                               Embedding, Es2n, EulerNetwork, Lif, Multiscale>();
  Index built_in_ = std::ssize(kinds_);
};

}  // namespace

void register_reservoir(ReservoirKind kind) { Registry::instance().add(std::move(kind)); }

ReservoirPtr make_reservoir(const Value& settings) {
  const Value* kind = settings.find("kind");
  return Registry::instance()
      .find(kind != nullptr ? kind->text("kind") : Esn::kind)
      .make(settings.without("kind"));
}

NetworkPtr restore_network(const Value& stored) {
  const std::string& kind = stored["kind"].text();
  if (kind == "extra_features") return restore_extra_features(stored);
  return Registry::instance().find(kind).restore_network(stored.without("kind"));
}

}  // namespace millpond
