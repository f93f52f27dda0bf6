#include "parts/readout/solve.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "parts/readout/gram_solvers.hpp"
#include "parts/readout/qr_factor.hpp"
#include "parts/readout/ridge_path.hpp"

namespace millpond {

RidgeScore ridge_by_holdout(Examples& examples, std::optional<double> only,
                            const std::function<double(const Readout&, double)>& other_loss) {
  constexpr Index fewest_rows = 3;
  examples.scan([](ConstView) {});
  require(examples.rows() >= fewest_rows, "choosing the ridge takes at least ", fewest_rows,
          " rows, got ", examples.rows(), "; give a ridge");
  Index head_left = examples.rows() * 4 / 5;
  QrFactor head(examples.centring());
  QrFactor tail(examples.centring());
  examples.scan([&](ConstView rows) {
    const Index early = std::min(head_left, rows.rows);
    head.add(rows.slice_rows(0, early));
    tail.add(rows.slice_rows(early, rows.rows - early));
    head_left -= early;
  });
  examples.release();
  const RidgePath path(std::move(head));
  const auto loss = [&](double ridge) {
    const Matrix solution = path.solution(ridge);
    const double error = tail.squared_error(solution) / real(tail.rows() * tail.centring().outputs);
    return other_loss ? other_loss(tail.centring().readout(solution, ridge), error) : error;
  };
  const double ridge = only ? *only : path.best_ridge(loss);
  return {ridge, loss(ridge)};
}

Readout solve_readout(Examples& examples, const ReadoutOptions& options) {
  const double ridge = options.ridge ? *options.ridge : ridge_by_holdout(examples).ridge;
  if (options.solver == Solver::normal) return solve_normal_equations(examples, ridge);
  if (auto readout = solve_by_refinement(examples, ridge)) return *std::move(readout);
  return solve_factor(QrFactor::of(examples), ridge);
}

Readout solve_factor(QrFactor factor, double ridge) {
  if (auto readout = factor.solve_if_full_rank(ridge)) return *std::move(readout);
  return RidgePath(std::move(factor)).readout(ridge);
}

}  // namespace millpond
