#include "report.hpp"

#include <cmath>
#include <iomanip>
#include <limits>

namespace tenon::bench {
namespace {

struct Metric {
  const char* key;
  const char* title;
  double (*microseconds)(const Json& measurement);
  double unit;
};

constexpr Metric metrics[] = {
    {"launch", "launch and wait after warming up, median microseconds",
     [](const Json& m) { return m.at("median_us").get<double>(); }, 1},
    {"first_launch", "first launch and wait, microseconds",
     [](const Json& m) { return m.at("first_us").get<double>(); }, 1},
    {"cold_start", "source to first result with a cold cache, milliseconds",
     [](const Json& m) { return m.at("build_us").get<double>() + m.at("first_us").get<double>(); }, 1000}};

constexpr int name_width = 30;
constexpr int number_width = 13;

void print_row(std::ostream& out, const std::string& name, const std::vector<double>& times, double speedup) {
  out << "  " << std::left << std::setw(name_width) << name << std::right << std::fixed << std::setprecision(2);
  for (const double time : times) out << std::setw(number_width) << time;
  out << std::setw(number_width) << speedup << "x\n";
}

void print_heading(std::ostream& out, const std::string& title, const std::vector<std::string>& columns) {
  out << '\n' << title << "\n  " << std::string(name_width, ' ') << std::right;
  for (const std::string& column : columns) out << std::setw(number_width) << column;
  out << std::setw(number_width + 1) << "speedup" << '\n';
}

void print_comparison(std::ostream& out, const std::string& backend, const Json& comparison) {
  std::vector<std::string> columns;
  out << '\n';
  for (const auto& [name, measurement] : comparison.at("workloads").front().items()) {
    columns.push_back(name);
    out << name << ": " << measurement.at("runtime").get<std::string>() << '\n';
  }
  for (const Metric& metric : metrics) {
    const Json& speedups = comparison.at("speedups").at(metric.key);
    print_heading(out, backend + ": " + metric.title, columns);
    for (const auto& [name, measurements] : comparison.at("workloads").items()) {
      std::vector<double> times;
      for (const Json& measurement : measurements) times.push_back(metric.microseconds(measurement) / metric.unit);
      print_row(out, name, times, speedups.at("workloads").at(name));
    }
    print_row(out, "geometric mean" + std::string(name_width - 14 + (number_width * columns.size()), ' '), {},
              speedups.at("geometric_mean"));
  }
}

}  // namespace

Json summarize(const Json& workloads) {
  Json comparison{{"workloads", workloads}};
  for (const Metric& metric : metrics) {
    Json& speedups = comparison["speedups"][metric.key];
    double log_sum = 0;
    for (const auto& [name, measurements] : workloads.items()) {
      double fastest_peer = std::numeric_limits<double>::infinity();
      for (const auto& [runtime, measurement] : measurements.items()) {
        if (runtime != "tenon") fastest_peer = std::min(fastest_peer, metric.microseconds(measurement));
      }
      const double speedup = fastest_peer / metric.microseconds(measurements.at("tenon"));
      speedups["workloads"][name] = speedup;
      log_sum += std::log(speedup);
    }
    speedups["geometric_mean"] = std::exp(log_sum / static_cast<double>(workloads.size()));
  }
  return comparison;
}

void print_report(std::ostream& out, const Json& report) {
  for (const auto& [backend, comparison] : report.at("backends").items()) print_comparison(out, backend, comparison);
  if (report.at("overhead").empty()) return;
  print_heading(out, "overhead: median microseconds per launch of a small kernel", {"tenon", "driver"});
  for (const auto& [name, row] : report.at("overhead").items()) {
    print_row(out, name, {row.at("tenon_us"), row.at("driver_us")}, row.at("speedup"));
  }
}

}  // namespace tenon::bench
