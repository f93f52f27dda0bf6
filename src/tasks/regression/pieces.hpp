#pragma once

#include <mutex>

#include "parts/readout/qr_factor.hpp"
#include "tasks/regression/model.hpp"

namespace millpond::regression {

/// Rows that grow at the end. Copies share them, and adding to the longest copy moves nothing.
class GrowingRows {
 public:
  void append(std::string_view name, ConstView piece);
  Matrix joined() const;
  Index cols() const { return cols_; }

 private:
  struct Store {
    std::mutex mutex;
    Vector values;
  };
  std::shared_ptr<Store> store_ = std::make_shared<Store>();
  Index rows_ = 0;
  Index cols_ = 0;
};

/// What `partial_fit` has gathered of one sequence: the factor of its examples if each piece can be
/// used up as it comes, and otherwise its rows.
class Pieces {
 public:
  Pieces() = default;
  /// Starts with rows that are kept as they are.
  Pieces(ConstView inputs, ConstView targets) : is_empty_(false) {
    inputs_.append("inputs", inputs);
    targets_.append("targets", targets);
  }

  void add(const Description<RegressorOptions>& description, ConstView inputs, ConstView targets);
  Index channels() const { return folded_ ? folded_->encoder.inputs.columns() : inputs_.cols(); }
  Model solve(const Description<RegressorOptions>& description) const;

  /// The entries that it adds to a stored regressor.
  Value store() const;
  /// Empty if the model was made by `fit`.
  static std::optional<Pieces> restore(const Value& stored, const Model& model,
                                       const RegressorOptions& options);

 private:
  struct Folded {
    Encoder encoder;
    Pass pass;
    QrFactor factor;
    Limits range;
  };
  std::optional<Folded> folded_;
  bool is_empty_ = true;
  GrowingRows inputs_;
  GrowingRows targets_;
};

}  // namespace millpond::regression
