#include "millpond/parts/activations.hpp"

#include <array>
#include <numeric>

#include "base/fields.hpp"

namespace millpond {

Activations::Activations(const std::vector<Activation>& each) : kinds_(each.size()) {
  require(!each.empty(), "activation must list at least one");
  for (std::int32_t unit = 0; const Activation& f : each) {
    const Index kind = std::ranges::find(distinct_, f) - distinct_.begin();
    if (kind == std::ssize(distinct_)) {
      distinct_.push_back(f);
      units_.emplace_back();
    }
    kinds_[unit] = static_cast<std::int32_t>(kind);
    units_[kind].push_back(unit++);
  }
}

Activations Activations::shared_out(Vector shares, Index units) const {
  if (size() == 1) return *this;
  if (shares.size() == 1 && size() == 2) {
    Range{0, 1}.check("mix", shares[0]);
    shares.insert(shares.begin(), 1 - shares[0]);
  }
  require(std::ssize(shares) == size(), "mix needs a share for each of the ", size(),
          " activations, got ", shares.size());
  std::partial_sum(shares.begin(), shares.end(), shares.begin());
  require(shares.back() > 0, "the shares of mix cannot all be 0");
  std::vector<Activation> each;
  for (Index i = 0; i < size(); ++i)
    each.resize(std::lround(real(units) * shares[i] / shares.back()), of(i));
  return each;
}

Activations Activations::with(const Value& changes) const {
  if (changes.map().empty()) return *this;
  std::vector<Activation> changed = distinct_;
  for (const auto& [name, value] : changes.map()) {
    const auto has_it = [&](const Activation& f) {
      return !f.is_custom() && (name == "bound" || f.parameters().find(name) != nullptr);
    };
    const bool none_has_it = std::ranges::none_of(changed, has_it);  // then the first says so
    for (Activation& f : changed) {
      if (none_has_it || has_it(f)) f = f.with({{name, value}});
    }
  }
  std::vector<Activation> each;
  for (const std::int32_t kind : kinds_) each.push_back(changed[kind]);
  return each;
}

void Activations::by_kind(std::span<const double> x, std::span<double> y, const auto& apply) const {
  if (size() == 1) return apply(distinct_[0], x, y, 0);
  require(std::ssize(x) == size() && std::ssize(y) == size(), "these activations are for ", size(),
          " units, got ", x.size());
  std::array<double, 256> gathered;  // NOLINT(*-member-init): it is written before it is read
  for (size_t kind = 0; kind < distinct_.size(); ++kind) {
    for (std::span<const std::int32_t> left = units_[kind]; !left.empty();) {
      const auto some = left.first(std::min(left.size(), gathered.size()));
      const size_t count = some.size(), first = some.front();
      left = left.subspan(count);
      if (some.back() - first + 1 == count) {
        apply(distinct_[kind], x.subspan(first, count), y.subspan(first, count), first);
        continue;
      }
#pragma GCC unroll 4
      for (size_t i = 0; i < count; ++i) gathered[i] = x[some[i]];
      apply(distinct_[kind], std::span(gathered).first(count), std::span(gathered).first(count),
            first);
#pragma GCC unroll 4
      for (size_t i = 0; i < count; ++i) y[some[i]] = gathered[i];
    }
  }
}

void Activations::operator()(std::span<const double> x, std::span<double> y) const {
  by_kind(x, y, [](const Activation& f, auto from, auto to, size_t) { f(from, to); });
}

void Activations::derivative(std::span<const double> x, std::span<double> y, int order) const {
  by_kind(x, y,
          [&](const Activation& f, auto from, auto to, size_t) { f.derivative(from, to, order); });
}

void Activations::curvature(std::span<const double> x, std::span<double> y) const {
  by_kind(x, y, [](const Activation& f, auto from, auto to, size_t) { f.curvature(from, to); });
}

bool Activations::is_random() const {
  return std::ranges::any_of(distinct_, &Activation::is_random);
}

void Activations::draw(std::span<const double> x, std::span<double> y, std::int64_t seed,
                       Index step) const {
  by_kind(x, y, [&](const Activation& f, auto from, auto to, size_t first) {
    f.draw(from, to, seed ^ static_cast<std::int64_t>(first << 32), step);
  });
}

Activations Activations::from_value(const Value& value) {
  if (value.type() != Value::Type::list) return Activation::from_value(value);
  std::vector<Activation> each;
  for (const Value& item : value.list()) each.push_back(Activation::from_value(item));
  return each;
}

Value Activations::to_value() const {
  const Value values = list_of(distinct_, &Activation::to_value);
  if (size() == 1) return values.list().front();
  return list_of(kinds_, [&](std::int32_t kind) { return values.list()[kind]; });
}

}  // namespace millpond
