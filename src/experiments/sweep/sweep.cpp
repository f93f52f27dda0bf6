#include "millpond/experiments/sweep.hpp"

#include "base/encoding.hpp"
#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "experiments/sweep/journal.hpp"
#include "experiments/sweep/tables.hpp"

namespace millpond {
namespace {

/// Ties the folder to the study, or checks that it already is.
void claim_folder(const Grid& grid, const std::filesystem::path& folder) {
  const std::string identity =
      to_json(Value{{"format", "millpond-sweep"}, {"version", Sweep::format_version}}.with(
          write_options(grid.study())));
  if (std::filesystem::exists(folder / "study.json")) {
    require(read_file(folder / "study.json") == identity, folder.string(),
            " holds a different study (see its study.json); choose another folder");
    return;
  }
  for (const char* name :
       {"journal.bin", "settings.json", "trials.csv", "summary.csv", "histogram.csv", "plot.png"}) {
    require(!std::filesystem::exists(folder / name), folder.string(), " holds a ", name,
            " that is not from this study; choose another folder");
  }
  std::filesystem::create_directories(folder);
  write_file(folder / "study.json", identity);
}

}  // namespace

Sweep::Sweep(Study study, const std::filesystem::path& folder)
    : grid_(std::move(study)), folder_(folder) {
  claim_folder(grid_, folder);
  journal_ = std::make_unique<Journal>(
      folder / "journal.bin", std::ssize(grid_.measures()) + std::ssize(grid_.histogram_bins()));
  if (std::filesystem::exists(folder / "settings.json")) return;
  Value grid_names;
  for (const auto& axis : grid_.study().grid.map())
    grid_names.set(axis.first, "see the grid in study.json");
  write_file(folder / "settings.json", to_json(grid_.settings_used(0).with(grid_names)));
}

Sweep::~Sweep() = default;

Index Sweep::trials_done() const {
  Index done = 0;
  in_pieces(grid_.points() * grid_.study().trials, 4096, [&](Index first, Index count) {
    for (Index slot = first; slot < first + count; ++slot) done += journal_->read(slot) ? 1 : 0;
  });
  return done;
}

bool Sweep::is_done(const Grid::Batch& batch) const {
  for (Index point = batch.first_point; point < batch.first_point + batch.points; ++point) {
    if (!journal_->read(batch.trial * grid_.points() + point)) return false;
  }
  return true;
}

void Sweep::record(Index point, Index trial, const GridResult& result) {
  Range::count(0, grid_.points() - 1).check("point", point);
  Range::count(0, grid_.study().trials - 1).check("trial", trial);
  journal_->write(trial * grid_.points() + point, result);
}

void Sweep::run(const Progress& progress) {
  ProgressCounter counter(progress, trials_done(), grid_.points() * grid_.study().trials);
  parallel_for(grid_.batches(), [&](Index index) {
    Grid::Batch batch = grid_.batch(index);
    for (; batch.points > 0 && is_done({batch.trial, batch.first_point, 1}); ++batch.first_point)
      --batch.points;
    grid_.run(batch, [&](Index point, Index trial, const GridResult& result) {
      record(point, trial, result);
      counter.count_one();
    });
  });
  write_tables();
}

void Sweep::write_tables() const {
  const auto read = [&](Index point, Index trial) {
    auto result = journal_->read(trial * grid_.points() + point);
    require(result.has_value(), "the sweep in ", folder_.string(), " is not finished");
    return *std::move(result);
  };
  write_sweep_tables(grid_, read, folder_);
}

}  // namespace millpond
