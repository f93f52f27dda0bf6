#include "millpond/parts/local.hpp"

#include "base/fields.hpp"
#include "parts/local_network.hpp"

namespace millpond {
namespace {

struct LocalOptions {
  Value inner;
  Index groups = 8;
  Index overlap = 6;
};

void list_fields(LocalOptions& options, Fields& fields) {
  fields("inner", options.inner);
  fields("groups", options.groups, Range::count(1, limits::channels));
  fields("overlap", options.overlap, Range::count(0, limits::channels));
}

}  // namespace

Local::Local(ReservoirPtr reservoir, Index groups, Index overlap)
    : reservoir_(std::move(reservoir)), groups_(groups), overlap_(overlap) {
  require(reservoir_ != nullptr, "local reservoirs need a reservoir to copy");
  checked(LocalOptions{{}, groups, overlap});
}

Value Local::settings() const {
  return Value{{"kind", kind}}.with(
      write_options(LocalOptions{reservoir_->settings(), groups_, overlap_}));
}

Local Local::from_settings(const Value& settings) {
  const auto options = read_options<LocalOptions>(settings);
  return {make_reservoir(options.inner), options.groups, options.overlap};
}

std::vector<std::string> Local::option_names() const {
  std::vector<std::string> names = reservoir_->option_names();
  names.insert(names.end(), {"inner", "groups", "overlap"});
  return names;
}

ReservoirPtr Local::with(const Value& changes) const {
  const auto own = read_options(entries_among(changes, {"inner", "groups", "overlap"}),
                                LocalOptions{{}, groups_, overlap_});
  const ReservoirPtr inner = own.inner.is_none() ? reservoir_ : make_reservoir(own.inner);
  return std::make_shared<Local>(
      inner->with(changes.without("inner").without("groups").without("overlap")), own.groups,
      own.overlap);
}

/// As for one input, since the channels of a field are all alike.
std::vector<Dimension> Local::search_space(Aim aim, Index) const {
  return reservoir_->search_space(aim, 1);
}

NetworkPtr Local::build_network(Index inputs, const TrainingInputs& training) const {
  require(inputs % groups_ == 0, "the ", inputs, " channels cannot be cut into ", groups_,
          " equal groups");
  const Neighbourhoods cut{groups_, inputs / groups_, overlap_};
  const auto local_training = [&] {
    std::vector<Matrix> pieces;
    for (const Matrix& field : training()) {
      for (Index group = 0; group < groups_; ++group) {
        Matrix& piece = pieces.emplace_back(field.rows(), cut.seen());
        for (Index t = 0; t < field.rows(); ++t) cut.gather(field.row(t), group, piece.row(t));
      }
    }
    return pieces;
  };
  return std::make_shared<LocalNetwork>(
      reservoir_->build(cut.seen(), training ? TrainingInputs(local_training) : nullptr), cut);
}

NetworkPtr Local::restore_network(const Value& stored) {
  const auto options = read_options<LocalOptions>(stored);
  const NetworkPtr inner = millpond::restore_network(options.inner);
  return std::make_shared<LocalNetwork>(
      inner,
      Neighbourhoods{options.groups, inner->sizes().inputs - 2 * options.overlap, options.overlap});
}

}  // namespace millpond
