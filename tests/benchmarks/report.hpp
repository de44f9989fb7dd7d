// The benchmarks' results, and their three forms.
#pragma once

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

namespace tenon::bench {

struct Row {
  /// The best peer's figure over Tenon's.
  [[nodiscard]] std::optional<double> speedup() const;

  std::string name;
  /// By column. Less is better.
  std::vector<double> figures;
};

struct Table {
  /// Of the speedups.
  [[nodiscard]] std::optional<double> geometric_mean() const;

  std::string title;
  /// Tenon, then its peers.
  std::vector<std::string> columns;
  std::vector<Row> rows;
};

struct Report {
  /// Leaves out a table that has no rows.
  void add(Table table);

  /// Each runtime's device and version.
  std::vector<std::pair<std::string, std::string>> runtimes;
  std::vector<Table> tables;
  /// Called with each new table, so that a run which is cut short keeps its results.
  std::function<void(const Report&)> on_change;
};

void write_text(std::ostream& out, const Table& table);
void write_json(std::ostream& out, const Report& report);
/// The speedups as bars, in SVG.
void write_chart(std::ostream& out, const Report& report);

}  // namespace tenon::bench
