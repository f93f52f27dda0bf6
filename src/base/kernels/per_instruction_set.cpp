#include "base/kernels/device.hpp"
#include "base/kernels/evaluate.hpp"
#include "base/kernels/factors.hpp"
#include "base/kernels/harmonics.hpp"
#include "base/kernels/layer.hpp"
#include "base/kernels/products.hpp"
#include "base/kernels/scales.hpp"
#include "base/kernels/spikes.hpp"

// The build names the table and the namespace, and renames xsimd's namespace too, so that the
// linker can never give one instruction set's copy of an inline function to another.

namespace millpond::kernels {

extern const Table MILLPOND_TABLE;
const Table MILLPOND_TABLE{
    .name = MILLPOND_SET_NAME,
    .dot_rows = MILLPOND_SET::dot_rows,
    .add_rows = MILLPOND_SET::add_rows,
    .add_sparse_product = MILLPOND_SET::add_sparse_product,
    .multiply = MILLPOND_SET::multiply,
    .add_gradients = MILLPOND_SET::add_gradients,
    .pack = MILLPOND_SET::pack,
    .add_to_gram = MILLPOND_SET::add_to_gram,
    .reflect = MILLPOND_SET::reflect,
    .update_symmetric = MILLPOND_SET::update_symmetric,
    .evaluate = MILLPOND_SET::by_shape<MILLPOND_SET::Evaluate>,
    .apply_layer = MILLPOND_SET::by_shape<MILLPOND_SET::ApplyLayer>,
    .random_ramp = MILLPOND_SET::random_ramp,
    .add_noise = MILLPOND_SET::add_noise,
    .round_to_levels = MILLPOND_SET::round_to_levels,
    .square = MILLPOND_SET::square,
    .extend_products = MILLPOND_SET::extend_products,
    .leak = MILLPOND_SET::leak,
    .sum_listed_rows = MILLPOND_SET::sum_listed_rows,
    .fire = MILLPOND_SET::fire,
    .run_scale = MILLPOND_SET::run_scale,
    .probe_states = MILLPOND_SET::probe_states,
    .find_nearest = MILLPOND_SET::find_nearest,
    .harmonic_powers = MILLPOND_SET::harmonic_powers,
};

}  // namespace millpond::kernels
