#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <nlohmann/json.hpp>
#include <ostream>
#include <ranges>

namespace tenon::bench {

std::optional<double> Row::speedup() const {
  if (figures.size() < 2) return std::nullopt;
  return *std::min_element(figures.begin() + 1, figures.end()) / figures.front();
}

std::optional<double> Table::geometric_mean() const {
  double log_sum = 0;
  for (const Row& row : rows) {
    const auto speedup = row.speedup();
    if (!speedup) return std::nullopt;
    log_sum += std::log(*speedup);
  }
  return std::exp(log_sum / static_cast<double>(rows.size()));
}

void Report::add(Table table) {
  if (table.rows.empty()) return;
  tables.push_back(std::move(table));
  on_change(*this);
}

void write_text(std::ostream& out, const Table& table) {
  const auto line = [&](const std::string& name, const std::string& figures, std::optional<double> speedup) {
    std::println(out, "  {:32}{}{}", name, figures, speedup ? std::format("{:11.2f}x", *speedup) : "");
  };
  const auto mean = table.geometric_mean();
  const auto cells = [](const auto& values, auto show) {
    return values | std::views::transform(show) | std::views::join | std::ranges::to<std::string>();
  };
  const std::string heading = cells(table.columns, [](const auto& name) { return std::format("{:>15}", name); });
  std::println(out, "\n{}", table.title);
  line("", heading + (mean ? "     speedup" : ""), std::nullopt);
  for (const Row& row : table.rows)
    line(row.name, cells(row.figures, [](double figure) { return std::format("{:15.2f}", figure); }), row.speedup());
  if (mean && table.rows.size() > 1) line("geometric mean", std::string(heading.size(), ' '), mean);
  out.flush();
}

void write_json(std::ostream& out, const Report& report) {
  nlohmann::ordered_json json;
  for (const auto& [name, description] : report.runtimes) json["runtimes"][name] = description;
  for (const Table& table : report.tables) {
    auto& entry = json["tables"][table.title];
    for (const Row& row : table.rows) {
      auto& figures = entry["rows"][row.name];
      for (std::size_t column = 0; column < row.figures.size(); ++column)
        figures[table.columns[column]] = row.figures[column];
      if (const auto speedup = row.speedup()) figures["speedup"] = *speedup;
    }
    if (const auto mean = table.geometric_mean()) entry["geometric_mean"] = *mean;
  }
  out << json.dump(2) << '\n';
}

}  // namespace tenon::bench
