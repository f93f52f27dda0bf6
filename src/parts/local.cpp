#include "millpond/parts/local.hpp"

#include <array>
#include <utility>

#include "base/fields.hpp"
#include "parts/local_network.hpp"

namespace millpond {

void list_fields(LocalOptions& options, Fields& fields) {
  constexpr std::array<std::string_view, 3> names{"periodic", "open", "reflecting"};
  fields("groups", options.groups, Range::count(1, limits::channels));
  fields("overlap", options.overlap, Range::count(0, limits::channels));
  fields("shape", options.shape, Range::count(1, limits::channels));
  require(options.shape.size() <= 2, "shape must be (rows, columns), got ", options.shape.size(),
          " numbers");

  Value edges = list_of(options.edges, [&](Edge edge) { return names[std::to_underlying(edge)]; });
  if (options.edges.size() == 1) edges = edges.list().front();
  fields("edges", edges);
  options.edges.clear();
  for (const Value& edge : edges.type() == Value::Type::list ? edges.list() : Value::List(1, edges))
    options.edges.push_back(static_cast<Edge>(find_name("edge", edge.text("edges"), names)));
  require(options.edges.size() == 1 || (options.edges.size() == 2 && options.shape.size() == 2),
          "edges must be one kind, or one for each axis of shape");
}

Local::Local(ReservoirPtr reservoir, LocalOptions options)
    : reservoir_(std::move(reservoir)), options_(checked(std::move(options))) {
  require(reservoir_ != nullptr, "local reservoirs need a reservoir to copy");
}

Value Local::settings() const {
  return Value{{"kind", kind}, {"inner", reservoir_->settings()}}.with(write_options(options_));
}

Local Local::from_settings(const Value& settings) {
  const Value* inner = settings.find("inner");
  return {make_reservoir(inner != nullptr ? *inner : Value()),
          read_options<LocalOptions>(settings.without("inner"))};
}

std::vector<std::string> Local::option_names() const {
  std::vector<std::string> names = reservoir_->option_names();
  names.append_range(Reservoir::option_names());
  return names;
}

ReservoirPtr Local::with(const Value& changes) const {
  const Value own = entries_among(changes, Reservoir::option_names());
  Value of_inner = changes;
  for (const std::string_view name : keys_of(own)) of_inner = of_inner.without(name);
  const ReservoirPtr inner =
      own.find("inner") != nullptr ? make_reservoir(own["inner"]) : reservoir_;
  return std::make_shared<Local>(inner->with(of_inner),
                                 read_options(own.without("inner"), options_));
}

/// As for one input, since the channels of a field are all alike.
std::vector<Dimension> Local::search_space(Aim aim, Index) const {
  return reservoir_->search_space(aim, 1);
}

NetworkPtr Local::build_network(Index inputs, const TrainingInputs& training) const {
  const Neighbourhoods cut(options_, inputs);
  const auto local_training = [&] {
    std::vector<Matrix> pieces;
    for (const Matrix& field : training()) {
      for (Index group = 0; group < groups(); ++group) {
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
  const auto options = read_options<LocalOptions>(stored.without("inner"));
  const NetworkPtr inner = millpond::restore_network(stored["inner"]);
  const Index flags = options.edges.back() == Edge::open ? 2 : 0;
  const Index channels =
      options.shape.size() == 2
          ? options.shape[0] * options.shape[1]
          : options.groups * (inner->sizes().inputs - 2 * options.overlap - flags);
  return std::make_shared<LocalNetwork>(inner, Neighbourhoods(options, channels));
}

}  // namespace millpond
