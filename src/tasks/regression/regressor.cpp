#include "millpond/tasks/regressor.hpp"

#include <mutex>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "parts/readout/solve.hpp"
#include "tasks/named_settings.hpp"
#include "tasks/regression/encoder.hpp"

namespace millpond {

using regression::Encoder;
using regression::Pass;

namespace {

Examples examples_of(const Encoder& encoder, const RegressorOptions& options,
                     std::span<const ConstView> inputs, std::span<const ConstView> targets) {
  Index rows = 0;
  for (const ConstView& sequence : inputs) {
    const Index warmup = regression::warmup_for(options, sequence.rows);
    require(sequence.rows > warmup, "a sequence has ", sequence.rows,
            " rows, which leaves none to fit after a warm-up of ", warmup);
    rows += sequence.rows;
  }
  return {{rows, encoder.network->sizes().features, targets[0].cols, options.intercept,
           encoder.network->sizes().products},
          [=](Examples::Sink& sink) {
            for (Index i = 0; i < std::ssize(inputs); ++i) {
              Pass(encoder).train(inputs[i], targets[i], options,
                                  regression::warmup_for(options, inputs[i].rows), i, sink);
            }
          }};
}

/// The mean squared error, in scaled units, over the last fifth of the rows when the reservoir
/// reads its own outputs. Errors with the targets fed back say nothing of whether that loop is
/// stable.
double free_running_loss(const Encoder& encoder, const Readout& readout,
                         std::span<const ConstView> inputs,
                         std::span<const ConstView> targets) try {
  Index left = 0;
  for (const ConstView& sequence : inputs) left += sequence.rows;
  left = (left + 4) / 5;
  Moments squares;
  for (Index i = std::ssize(inputs) - 1; left > 0; --i) {
    const Matrix outputs = Pass(encoder).predict(inputs[i], readout);
    for (Index t = outputs.rows() - 1; t >= 0 && left > 0; --t, --left) {
      for (Index o = 0; o < outputs.cols(); ++o)
        squares.add(std::pow((outputs(t, o) - targets[i](t, o)) / encoder.targets.spread[o], 2));
    }
  }
  return squares.mean();
} catch (const Diverged&) {
  return infinity;
}

Matrix joined(const Value& pieces) {
  Index rows = 0;
  for (const Value& piece : pieces.list()) rows += piece.matrix().rows();
  require(!pieces.list().empty(), "there are no pieces to fit");
  Matrix whole(rows, pieces.list().front().matrix().cols());
  for (Index first = 0; const Value& piece : pieces.list()) {
    require_channels("each piece", piece.matrix(), whole.cols());
    copy(piece.matrix(), whole.slice_rows(first, piece.matrix().rows()));
    first += piece.matrix().rows();
  }
  return whole;
}

/// Whether a piece can be used up as it comes.
bool can_stream(const Reservoir& reservoir, const RegressorOptions& options, Index inputs) {
  if (!options.ridge || !options.warmup || options.standardise || options.solver != Solver::stable)
    return false;
  reservoir.require_room(Examples::squares * reservoir.read_units());
  bool adapts = false;
  reservoir.build(inputs, [&] {
    adapts = true;
    return std::vector{Matrix(1, inputs)};
  });
  return !adapts;
}

}  // namespace

struct Regressor::Learned {
  Encoder encoder;
  std::optional<Readout> readout;
  std::mutex solving;

  // What `partial_fit` has gathered: either the pieces, or their factor and the place reached.
  Value input_pieces;
  Value target_pieces;
  std::optional<QrFactor> factor;
  std::optional<Pass> pass;
};

void list_fields(RegressorOptions& options, Fields& fields) {
  fields.automatic("ridge", options.ridge, Range::at_least(0));
  fields.automatic("warmup", options.warmup, Range::count(0, limits::steps));
  fields("standardise", options.standardise);
  fields("include_inputs", options.include_inputs);
  fields("include_squares", options.include_squares);
  fields("feedback", options.feedback);
  fields("noise", options.noise, Range::at_least(0));
  fields("intercept", options.intercept);
  fields.choice("solver", options.solver, {"stable", "normal"});
  fields("seed", options.seed);
}

Regressor::Regressor(const Reservoir& reservoir, const RegressorOptions& options)
    : reservoir_(make_reservoir(reservoir.settings())), options_(checked(options)) {}

Regressor& Regressor::fit(ConstView inputs, ConstView targets) {
  return fit(std::span(&inputs, 1), std::span(&targets, 1));
}

Regressor& Regressor::fit(std::span<const ConstView> inputs, std::span<const ConstView> targets) {
  regression::require_paired(inputs, targets);
  auto learned = std::make_shared<Learned>();
  learned->encoder = Encoder::prepare(*reservoir_, options_, inputs, targets);
  Examples examples = examples_of(learned->encoder, options_, inputs, targets);
  const bool runs_free = options_.feedback && !options_.ridge;
  learned->readout =
      solve_readout(examples, {runs_free ? validate(inputs, targets).ridge : options_.ridge,
                               options_.intercept, options_.solver});
  learned_ = std::move(learned);
  return *this;
}

Regressor& Regressor::partial_fit(ConstView inputs, ConstView targets) {
  regression::require_paired({&inputs, 1}, {&targets, 1});
  const bool keeps_pieces = learned_
                                ? !learned_->input_pieces.is_none()
                                : !can_stream(*reservoir_, options_,
                                              inputs.cols + (options_.feedback ? targets.cols : 0));
  require(!learned_ || keeps_pieces || learned_->factor,
          "partial_fit cannot add to a model made by fit; start with partial_fit");
  auto next = std::make_shared<Learned>();
  if (keeps_pieces) {
    const auto extended = [](const Value& pieces, std::string_view name, ConstView piece) {
      Value::List list = pieces.is_none() ? Value::List() : pieces.list();
      if (!list.empty()) require_channels(name, piece, list.front().matrix().cols());
      list.emplace_back(Matrix(piece));
      return list;
    };
    next->input_pieces = extended(learned_ ? learned_->input_pieces : Value(), "inputs", inputs);
    next->target_pieces =
        extended(learned_ ? learned_->target_pieces : Value(), "targets", targets);
  } else {
    next->encoder = learned_ ? learned_->encoder
                             : Encoder::prepare(*reservoir_, options_, {&inputs, 1}, {&targets, 1});
    require_channels("inputs", inputs, next->encoder.inputs.columns());
    require_channels("targets", targets, next->encoder.targets.columns());
    const Index features = next->encoder.network->sizes().features;
    const Centring centring{features, targets.cols, options_.intercept,
                            Vector(features + targets.cols)};
    next->pass = learned_ ? *learned_->pass : Pass(next->encoder);
    next->factor = learned_ ? *learned_->factor : QrFactor(centring);
    Examples examples(centring, inputs.rows, [&](Examples::Sink& sink) {
      next->pass->train(inputs, targets, options_, *options_.warmup, 0, sink);
    });
    examples.scan_if_any([&](ConstView rows) { next->factor->add(rows); });
  }
  learned_ = std::move(next);
  return *this;
}

const Regressor::Learned& Regressor::solved() const {
  require(learned_ != nullptr, "the regressor has not been fitted; call fit first");
  const std::scoped_lock lock(learned_->solving);
  if (learned_->readout) return *learned_;
  if (learned_->factor) {
    require(learned_->factor->rows() > 0,
            "the pieces so far leave no row to fit after the warm-up");
    learned_->readout = solve_factor(*learned_->factor, options_.ridge.value_or(0));
  } else {
    const auto whole = Regressor(*this)
                           .fit(joined(learned_->input_pieces), joined(learned_->target_pieces))
                           .learned_;
    learned_->encoder = whole->encoder;
    learned_->readout = whole->readout;
  }
  return *learned_;
}

Matrix Regressor::predict(ConstView inputs) const {
  return std::move(predict(std::span(&inputs, 1)).front());
}

std::vector<Matrix> Regressor::predict(std::span<const ConstView> inputs) const {
  const Learned& learned = solved();
  std::vector<Matrix> outputs(inputs.size());
  parallel_for(std::ssize(inputs), [&](Index i) {
    require_channels("inputs", inputs[i], learned.encoder.inputs.columns());
    require_finite("inputs", inputs[i]);
    outputs[i] = Pass(learned.encoder).predict(inputs[i], *learned.readout);
  });
  return outputs;
}

RidgeScore Regressor::validate(std::span<const ConstView> inputs,
                               std::span<const ConstView> targets) const {
  regression::require_paired(inputs, targets);
  const Encoder encoder = Encoder::prepare(*reservoir_, options_, inputs, targets);
  Examples examples = examples_of(encoder, options_, inputs, targets);
  if (!options_.feedback) return ridge_by_holdout(examples, options_.ridge);
  return ridge_by_holdout(examples, options_.ridge, [&](const Readout& readout) {
    return free_running_loss(encoder, readout, inputs, targets);
  });
}

Regressor Regressor::with(const Value& changes,
                          std::span<const std::string_view> other_names) const {
  ReservoirPtr changed = reservoir_;
  const Value own = apply_to_reservoir(changed, changes, write_options(options_), other_names);
  return Regressor(*changed, read_options(own, options_));
}

Value Regressor::settings() const { return reservoir_->settings().with(write_options(options_)); }
const Readout& Regressor::readout() const { return *solved().readout; }

Value Regressor::store() const {
  Value stored{{"reservoir", reservoir_->settings()}, {"options", write_options(options_)}};
  if (!learned_) return stored;
  const Learned& learned = solved();
  return stored.with({{"encoder", learned.encoder.store()},
                      {"readout", learned.readout->store()},
                      {"input_pieces", learned.input_pieces},
                      {"target_pieces", learned.target_pieces},
                      {"factor", learned.factor ? learned.factor->store() : Value()},
                      {"pass", learned.pass ? learned.pass->store() : Value()}});
}

Regressor Regressor::restore(const Value& stored) {
  Regressor model(*make_reservoir(stored["reservoir"]),
                  read_options<RegressorOptions>(stored["options"]));
  if (stored.find("encoder") == nullptr) return model;
  Learned& learned = *(model.learned_ = std::make_shared<Learned>());
  learned.encoder = Encoder::restore(stored["encoder"]);
  const Readout& readout = learned.readout.emplace(Readout::restore(stored["readout"]));
  require(readout.features() == learned.encoder.network->sizes().features &&
              readout.outputs() == learned.encoder.targets.columns(),
          "the readout does not fit the network");
  learned.input_pieces = stored["input_pieces"];
  learned.target_pieces = stored["target_pieces"];
  if (stored["factor"].is_none()) return model;
  require(model.options_.warmup.has_value(), "a streamed fit needs its warm-up");
  const Centring centring{readout.features(), readout.outputs(), model.options_.intercept,
                          Vector(readout.features() + readout.outputs())};
  learned.factor = QrFactor::restore(stored["factor"], centring);
  learned.pass.emplace(learned.encoder).restore(stored["pass"]);
  return model;
}

}  // namespace millpond
