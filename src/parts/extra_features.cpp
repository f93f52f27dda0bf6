#include "parts/extra_features.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/kernels/kernels.hpp"
#include "parts/local_network.hpp"

namespace millpond {
namespace {

class ExtraFeatures final : public Network {
 public:
  ExtraFeatures(NetworkPtr inner, bool squares, bool inputs)
      : inner_(std::move(inner)), sizes_(inner_->sizes()), squares_(squares), inputs_(inputs) {
    sizes_.features += (squares ? sizes_.features : 0) + (inputs ? sizes_.inputs : 0);
    Range::count(1, 4 * limits::units).check("the number of features", sizes_.features);
  }

  Sizes sizes() const override { return sizes_; }
  void start(std::span<double> state) const override { inner_->start(state); }

  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    const Index plain = inner_->sizes().features;
    inner_->advance(inputs, state, scratch, features.slice_cols(0, plain));
    for (Index t = 0; squares_ && t < inputs.rows; ++t) {
      const auto row = features.row(t);
      kernels::active().square(row.data(), plain, row.data() + plain);
    }
    if (inputs_) copy(inputs, features.slice_cols(features.cols - inputs.cols, inputs.cols));
  }

  Value store() const override {
    return {{"kind", "extra_features"},
            {"inner", inner_->store()},
            {"squares", squares_},
            {"inputs", inputs_}};
  }

 private:
  NetworkPtr inner_;
  Sizes sizes_;
  bool squares_;
  bool inputs_;
};

}  // namespace

NetworkPtr with_extra_features(NetworkPtr inner, bool squares, bool inputs) {
  if (!squares && !inputs) return inner;
  if (const auto* local =
          dynamic_cast<const LocalNetwork*>(inner.get())) {  // keeps the groups apart
    return std::make_shared<LocalNetwork>(with_extra_features(local->inner(), squares, inputs),
                                          local->cut());
  }
  return std::make_shared<ExtraFeatures>(std::move(inner), squares, inputs);
}

NetworkPtr restore_extra_features(const Value& stored) {
  return with_extra_features(restore_network(stored["inner"]), stored["squares"].flag(),
                             stored["inputs"].flag());
}

}  // namespace millpond
