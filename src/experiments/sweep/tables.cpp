#include "experiments/sweep/tables.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/checks.hpp"
#include "base/files.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"

namespace millpond {
namespace {

constexpr std::array<std::string_view, 4> status_names{"ok", "diverged", "singular", "failed"};

std::string number_cell(double value) { return std::isnan(value) ? "" : to_text(value); }

/// Quoted where it must be, and never something that a spreadsheet would run as a formula.
std::string text_cell(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\n\r") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + "\"";
}

/// A long list, such as one with an entry for each unit, is shown by its counts.
std::string label_of(const Value& value) {
  if (value.type() != Value::Type::list || value.list().size() <= 8) return value.describe();
  Value counts;
  for (const Value& item : value.list()) {
    const Value* before = counts.find(item.describe());
    counts.set(item.describe(), before != nullptr ? before->integer() + 1 : 1);
  }
  if (counts.map().size() > 8) return value.describe();
  std::string label;
  for (const auto& [name, count] : counts.map())
    label += concat(label.empty() ? "" : " + ", count.integer(), " ", name);
  return label;
}

/// A cell for each value of an axis. Values that would read alike are numbered.
std::vector<std::string> cells_of(const Value::Entry& axis) {
  std::vector<std::string> cells;
  std::map<std::string, Index> seen;
  for (const Value& value : axis.second.list()) {
    const Value& shown = axis.first == "case" ? value["name"] : value;
    const bool is_number =
        shown.type() == Value::Type::integer || shown.type() == Value::Type::number;
    std::string label = label_of(shown);
    if (const Index count = ++seen[label]; count > 1 && !is_number) label += concat(" #", count);
    cells.push_back(is_number ? label : text_cell(label));
  }
  return cells;
}

/// `rows(point, axis_cells)` gives the lines of one point.
void write_table(const Grid& grid, const std::filesystem::path& path, const std::string& header,
                 const std::function<void(Index, const std::string&, std::string&, File&)>& rows) {
  write_file(path, [&](File& file) {
    std::string text;
    std::vector<std::vector<std::string>> axes;
    for (const Value::Entry& axis : grid.study().grid.map()) {
      text += text_cell(axis.first) + ",";
      axes.push_back(cells_of(axis));
    }
    text += header + "\n";
    for (Index point = 0; point < grid.points(); ++point) {
      checkpoint();
      std::string cells;
      for (Index stride = grid.points(); const auto& axis : axes) {
        stride /= std::ssize(axis);
        cells += axis[point / stride % std::ssize(axis)] + ",";
      }
      rows(point, cells, text, file);
      file.write(std::exchange(text, {}));
    }
  });
}

struct PointSummary {
  std::vector<Moments> values;
  std::array<Index, status_names.size()> statuses{};
};

PointSummary summarise(const Grid& grid, const ResultReader& read, Index point) {
  PointSummary summary;
  for (Index trial = 0; trial < grid.study().trials; ++trial) {
    const GridResult result = read(point, trial);
    summary.values.resize(result.values.size());
    for (size_t i = 0; i < result.values.size(); ++i) summary.values[i].add(result.values[i]);
    ++summary.statuses[static_cast<size_t>(result.status)];
  }
  return summary;
}

}  // namespace

void write_sweep_tables(const Grid& grid, const ResultReader& read,
                        const std::filesystem::path& folder) {
  const std::vector<std::string> measures = grid.measures();
  const Index trials = grid.study().trials;
  std::string trial_header = "trial,status";
  std::string summary_header;
  for (const std::string& name : measures) {
    trial_header += "," + name;
    summary_header += concat(name, ",", name, "_se,");
  }

  write_table(grid, folder / "trials.csv", trial_header,
              [&](Index point, const std::string& axes, std::string& text, File& file) {
                for (Index trial = 0; trial < trials; ++trial) {
                  const GridResult result = read(point, trial);
                  text +=
                      concat(axes, trial, ",", status_names[static_cast<size_t>(result.status)]);
                  for (size_t i = 0; i < measures.size(); ++i)
                    text += "," + number_cell(result.values[i]);
                  text += "\n";
                  if (text.size() > 65536) file.write(std::exchange(text, {}));
                }
              });

  if (const Vector bins = grid.histogram_bins(); !bins.empty()) {
    write_table(grid, folder / "histogram.csv", "input,density",
                [&](Index point, const std::string& axes, std::string& text, File&) {
                  const PointSummary summary = summarise(grid, read, point);
                  for (size_t bin = 0; bin < bins.size(); ++bin) {
                    text += concat(axes, bins[bin], ",",
                                   number_cell(summary.values[measures.size() + bin].mean()), "\n");
                  }
                });
  }

  write_table(grid, folder / "summary.csv", summary_header + "trials,diverged,singular,failed",
              [&](Index point, const std::string& axes, std::string& text, File&) {
                const PointSummary summary = summarise(grid, read, point);
                text += axes;
                for (const Moments& measure : std::span(summary.values).first(measures.size())) {
                  text += concat(number_cell(measure.mean()), ",",
                                 number_cell(measure.standard_error()), ",");
                }
                text += concat(trials, ",", summary.statuses[1], ",", summary.statuses[2], ",",
                               summary.statuses[3], "\n");
              });
}

}  // namespace millpond
