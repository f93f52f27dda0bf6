#pragma once

#include "millpond/base/fields.hpp"
#include "millpond/base/random.hpp"
#include "millpond/parts/activation.hpp"
#include "millpond/parts/reservoir.hpp"

namespace millpond {

struct EmbeddingOptions {
  Index units = 150;
  /// How many inputs it holds, the present one included, and the steps between them.
  Index delays = 1;
  Index stride = 1;
  /// It also holds so many running means of each input and of its square. The first is over `span`
  /// steps, and each of the others over three times as many.
  Index traces = 0;
  double span = 3;
  /// The highest degree of the products of all those.
  Index order = 1;
  Activation activation = "tanh";
  /// The middle of the units' gains, which run from a third of it to three times it.
  double input_scaling = 0.6;
  Seed seed = 0;
};
void list_fields(EmbeddingOptions& options, Fields& fields);

/// Random units that read the last few inputs, and have no other memory. Its state is small, which
/// a filter needs. Its features are those taps, their products as in an Nvar, and then the units.
class Embedding final : public ReservoirOf<Embedding, EmbeddingOptions> {
 public:
  static constexpr std::string_view kind = "embedding";
  explicit Embedding(const EmbeddingOptions& options = {}) : ReservoirOf(options) {}

  Index units() const override { return options().units; }
  std::vector<Dimension> search_space(Aim aim, Index inputs) const override;
  static NetworkPtr restore_network(const Value& stored);

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;
};

}  // namespace millpond
