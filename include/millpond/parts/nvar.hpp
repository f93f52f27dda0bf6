#pragma once

#include "millpond/base/fields.hpp"
#include "millpond/parts/reservoir.hpp"

namespace millpond {

struct NvarOptions {
  /// How many inputs it holds, the present one included.
  Index delays = 2;
  /// The steps between them.
  Index stride = 1;
  /// The highest degree of their products.
  Index order = 2;
};
void list_fields(NvarOptions& options, Fields& fields);

/// Nonlinear vector autoregression, the "next-generation" reservoir. Its features are the delayed
/// inputs, newest first, and then every product of 2 to `order` of them, in lexical order.
class Nvar final : public ReservoirOf<Nvar, NvarOptions> {
 public:
  static constexpr std::string_view kind = "nvar";
  explicit Nvar(const NvarOptions& options = {}) : ReservoirOf(options) {}

  Index units() const override { return 0; }
  std::vector<Dimension> search_space(Aim aim, Index inputs) const override;
  static NetworkPtr restore_network(const Value& stored);

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;
};

}  // namespace millpond
