#include "parts/systems/options.hpp"

namespace millpond::systems {
namespace {

struct System {
  std::string_view name;
  Trajectory (*generate)(Index steps, const Value& settings);
  std::vector<std::string> channels;  ///< Empty numbers them.
  std::optional<double> lyapunov_exponent;
};

/// The exponent is set, to a placeholder, only if the parameters are the standard ones.
template <class Options, Matrix (*Generator)(Index, const Options&)>
Trajectory from_settings(Index steps, const Value& settings) {
  const auto parameters = [](const Options& options) {
    return write_options(options).without("dt").without("seed").without("initial").describe();
  };
  const auto options = read_options<Options>(settings);
  Trajectory trajectory{Generator(steps, options), {}, 1, {}};
  if constexpr (requires { options.dt; }) trajectory.dt = options.dt;
  if (parameters(options) == parameters({})) trajectory.lyapunov_exponent = 0;
  return trajectory;
}

const std::vector<System>& all_systems() {
  static const std::vector<System> systems{
      {"lorenz", from_settings<LorenzOptions, lorenz>, {"x", "y", "z"}, 0.906},
      {"rossler", from_settings<RosslerOptions, rossler>, {"x", "y", "z"}, 0.071},
      {"lorenz96", from_settings<Lorenz96Options, lorenz96>, {}, 1.68},
      {"mackey_glass", from_settings<MackeyGlassOptions, mackey_glass>, {"x"}, 0.0055},
      {"kuramoto_sivashinsky",
       from_settings<KuramotoSivashinskyOptions, kuramoto_sivashinsky>,
       {},
       0.048},
      {"henon", from_settings<HenonOptions, henon>, {"x", "y"}, 0.419},
      {"narma", from_settings<NarmaOptions, narma>, {"u", "y"}, {}},
  };
  return systems;
}

}  // namespace

std::vector<std::string_view> names() {
  std::vector<std::string_view> result;
  for (const System& system : all_systems()) result.push_back(system.name);
  return result;
}

Trajectory generate(std::string_view name, Index steps, const Value& settings) {
  const System& system = all_systems()[find_name("system", name, names())];
  Trajectory trajectory = system.generate(steps, settings);
  if (trajectory.lyapunov_exponent) trajectory.lyapunov_exponent = system.lyapunov_exponent;
  trajectory.channels = system.channels;
  for (Index c = std::ssize(system.channels); c < trajectory.rows.cols(); ++c) {
    trajectory.channels.push_back(concat("x", c));
  }
  return trajectory;
}

}  // namespace millpond::systems
