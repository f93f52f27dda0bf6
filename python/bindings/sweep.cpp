#include "common.hpp"

namespace millpond::python {

void bind_sweep(nb::module_& module) {
  // A result crosses between processes as its status and its values.
  using Result = std::pair<int, Vector>;

  nb::class_<Grid>(module, "Grid")
      .def_static(
          "create", [](const Value& study) { return Grid(read_options<Study>(study)); },
          Computing())
      .def("study", [](const Grid& grid) { return write_options(grid.study()); })
      .def("points", &Grid::points)
      .def("measures", &Grid::measures)
      .def("batches", &Grid::batches)
      .def(
          "run_batch",
          [](const Grid& grid, Index index) {
            const ThreadLimit the_executor_has_the_cores(1);
            std::vector<Result> results;
            grid.run(grid.batch(index), [&](Index, Index, const GridResult& result) {
              results.emplace_back(static_cast<int>(result.status), result.values);
            });
            return results;
          },
          Computing());

  nb::class_<Sweep>(module, "Sweep")
      .def(
          "__init__",
          [](Sweep* place, const Value& study, const std::filesystem::path& folder) {
            new (place) Sweep(read_options<Study>(study), folder);
          },
          Computing())
      .def("close", [](nb::handle sweep) { nb::inst_destruct(sweep); })
      .def("grid", [](const Sweep& sweep) { return sweep.grid(); })
      .def(
          "run",
          [](Sweep& sweep, Index threads, const Progress& progress) {
            const ThreadLimit limit(threads);
            sweep.run(progress);
          },
          nb::arg(), nb::arg().none(), Computing())
      .def("trials_done", &Sweep::trials_done, Computing())
      .def("is_done",
           [](const Sweep& sweep, Index index) { return sweep.is_done(sweep.grid().batch(index)); })
      .def("record",
           [](Sweep& sweep, Index index, const std::vector<Result>& results) {
             const Grid::Batch batch = sweep.grid().batch(index);
             for (Index point = batch.first_point; const auto& [status, values] : results) {
               sweep.record(point++, batch.trial, {static_cast<Status>(status), values});
             }
           })
      .def("write_tables", &Sweep::write_tables, Computing());

  module.def("paper_study", [](std::string_view name, const Value& options) {
    return write_options(papers::study(name, read_options<papers::Options>(options)));
  });
  module.def("printed_horizons", [] {
    Value table;
    for (const auto& row : papers::printed_horizons())
      table.set(row.activation, Value::List{row.horizon, row.standard_error});
    return table;
  });
  module.def(
      "example_forecast",
      [](const Value& options) {
        papers::Example example = papers::example_forecast(read_options<papers::Options>(options));
        return std::pair(std::move(example.truth), std::move(example.forecast));
      },
      Computing());
}

}  // namespace millpond::python
