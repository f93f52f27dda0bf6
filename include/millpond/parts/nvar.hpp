#pragma once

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

/// Nonlinear vector autoregression, the "next-generation" reservoir. Its features are the delayed
/// inputs, newest first, and then every product of 2 to `order` of them, in lexical order.
class Nvar final : public Reservoir {
 public:
  explicit Nvar(const NvarOptions& options = {});

  Index units() const override { return 0; }
  Value settings() const override;
  static NetworkPtr restore_network(const Value& stored);

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;

  NvarOptions options_;
};

class Fields;
void list_fields(NvarOptions& options, Fields& fields);

}  // namespace millpond
