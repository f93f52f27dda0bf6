#pragma once

// A kind of reservoir that the library does not have: damped springs, each pushed by the inputs.

#include <cmath>
#include <millpond/millpond.hpp>

struct SpringsOptions {
  millpond::Index units = 40;
  double damping = 0.3;
  millpond::Seed seed = 0;
};

inline void list_fields(SpringsOptions& options, millpond::Fields& fields) {
  fields("units", options.units, millpond::Range::count(1, 10'000));
  fields("damping", options.damping, millpond::Range::above(0, 1));
  fields("seed", options.seed);
}

class SpringNetwork final : public millpond::Network {
 public:
  /// A row for each spring: its damping, its stiffness, a bias, and a weight for each input.
  explicit SpringNetwork(millpond::Matrix springs) : springs_(std::move(springs)) {
    if (springs_.cols() <= fixed) throw std::invalid_argument("a spring needs an input");
  }

  /// The state is each one's position and speed.
  Sizes sizes() const override {
    return {springs_.cols() - fixed, springs_.rows(), 2 * springs_.rows(), 0};
  }
  millpond::Value store() const override { return {{"kind", "springs"}, {"springs", springs_}}; }

  void advance(millpond::ConstView inputs, std::span<double> state, std::span<double>,
               millpond::View features) const override {
    for (millpond::Index t = 0; t < inputs.rows; ++t) {
      for (millpond::Index s = 0; s < springs_.rows(); ++s) {
        double push = springs_(s, 2);
        for (millpond::Index c = 0; c < inputs.cols; ++c)
          push += springs_(s, fixed + c) * inputs(t, c);
        double& speed = state[2 * s + 1];
        speed += springs_(s, 1) * (std::tanh(push) - state[2 * s]) - springs_(s, 0) * speed;
        features(t, s) = state[2 * s] += speed;
      }
    }
  }

  static constexpr millpond::Index fixed = 3;

 private:
  millpond::Matrix springs_;
};

class Springs final : public millpond::ReservoirOf<Springs, SpringsOptions> {
 public:
  static constexpr std::string_view kind = "springs";
  explicit Springs(const SpringsOptions& options = {}) : ReservoirOf(options) {}

  millpond::Index units() const override { return options().units; }
  std::vector<millpond::Dimension> search_space(millpond::Aim, millpond::Index) const override {
    return {{.name = "damping", .low = 0.2, .high = 1}};
  }
  static millpond::NetworkPtr restore_network(const millpond::Value& stored) {
    return std::make_shared<SpringNetwork>(stored["springs"].matrix());
  }

 private:
  millpond::NetworkPtr build_network(millpond::Index inputs,
                                     const millpond::TrainingInputs&) const override {
    millpond::Random random(options().seed, millpond::Purpose::input_weights);
    millpond::Matrix springs(units(), SpringNetwork::fixed + inputs);
    for (double& weight : springs) weight = random.uniform(-0.5, 0.5);
    for (millpond::Index s = 0; s < units(); ++s) {
      springs(s, 0) = options().damping;
      springs(s, 1) = random.uniform(0.1, 1);
    }
    return std::make_shared<SpringNetwork>(std::move(springs));
  }
};
