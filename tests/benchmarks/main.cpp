// Tenon beside its peers, each through its own API, with default settings.
#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <map>

#include "suites.hpp"
#include "support/support.hpp"

namespace tenon::bench {

bool Session::begins(const std::string& row) const {
  const bool wanted = std::regex_search(row, filter);
  if (wanted) std::cerr << "  " << row << '\n';
  return wanted;
}

void Session::add_by_kind(const Table& empty, const std::string& extension,
                          const std::function<std::vector<double>(const workloads::Workload&)>& measure) {
  Table tuning = empty;
  Table held_out{empty.title + ", held out of tuning", empty.columns};
  Table tiny{empty.title + ", tiny kernel", empty.columns};
  for (const workloads::Workload& workload : workloads::load_workloads(test::data_path("workloads"), extension)) {
    if (!begins(workload.name + extension)) continue;
    Table& table = workload.held_out ? held_out : workload.name == "tiny" ? tiny : tuning;
    table.rows.push_back({workload.name, measure(workload)});
  }
  for (const Table& table : {tuning, held_out, tiny}) report.add(table);
}

namespace {

struct Suite {
  std::string name;
  void (*run)(Session&);
  std::vector<std::string> devices;
};

std::vector<Suite> all_suites() {
  return {{"cpu", time_cpu_kernels, {"cpu"}},
          {"scaling", time_cpu_scaling, {"cpu"}},
          {"checked", time_checked_mode, {"cpu"}},
          {"interfaces", time_interfaces, {}},
          {"cancellation", time_cancellation, {"cpu"}},
          {"scale", time_scale, {"cpu"}},
          {"opencl", time_opencl_driver, {"opencl"}},
#ifdef TENON_BENCH_CUDA
          {"opencl-c-on-cuda", time_opencl_c_on_cuda, {"cuda", "opencl:gpu"}},
          {"cuda-cpp-on-cuda", time_cuda_cpp_on_cuda, {"cuda"}},
          {"cuda", time_cuda_driver, {"cuda"}}
#endif
  };
}

/// False if a suite failed. The others still run.
bool run_suites(Session& session, const std::vector<std::string>& only) {
  bool succeeded = true;
  for (const Suite& suite : all_suites()) {
    if (!only.empty() && !std::ranges::contains(only, suite.name)) continue;
    std::cerr << suite.name << '\n';
    try {
      for (const std::string& device : suite.devices) std::ignore = session.engine.device(device);
      suite.run(session);
    } catch (const std::exception& error) {
      const bool is_absent = only.empty() && dynamic_cast<const Unavailable*>(&error) != nullptr;
      std::cerr << (is_absent ? "  left out: " : "  failed: ") << error.what() << '\n';
      succeeded = succeeded && is_absent;
    }
  }
  return succeeded;
}

void save(const std::string& path, void (*write)(std::ostream&, const Report&), const Report& report) {
  if (path.empty()) return;
  std::ofstream file(path);
  write(file, report);
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

int run(int count, char** words) {
  if (count == 3 && std::string_view(words[1]) == "--child") return run_cpu_child(words[2]), 0;

  Session session{.engine = Engine(test::isolated_options()), .seconds = 0.5};
  std::vector<std::string> names;
  for (const Suite& suite : all_suites()) names.push_back(suite.name);
  std::vector<std::string> only;
  std::string filter;
  std::string json;
  std::string chart;
  CLI::App app("Times Tenon beside its peers. A speedup is against the fastest peer.");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_option("--only", only, "Runs these suites alone")->check(CLI::IsMember(names))->take_all();
  app.add_option("--filter", filter, "Runs the rows whose name matches")->type_name("REGEX");
  app.add_option("--peer", session.peers, "The prefix of an OpenCL runtime for the CPU; may be repeated")
      ->check(CLI::ExistingDirectory)
      ->take_all();
  app.add_option("--seconds", session.seconds, "How long each runtime warms up, and is then measured")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  app.add_option("--json", json, "Writes the results to this file");
  app.add_option("--chart", chart, "Draws the speedups in this SVG file");
  CLI11_PARSE(app, count, words);
  session.filter = filter;
  session.report.on_change = [&](const Report& report) {
    write_text(std::cout, report.tables.back());
    save(json, write_json, report);
  };

  const bool succeeded = run_suites(session, only);
  if (session.report.tables.empty()) throw std::runtime_error("nothing was measured");
  std::cout << '\n';
  for (const auto& [name, description] : session.report.runtimes) std::cout << name << ": " << description << '\n';
  save(json, write_json, session.report);
  save(chart, write_chart, session.report);
  return succeeded ? 0 : 1;
}

}  // namespace
}  // namespace tenon::bench

int main(int count, char** words) try { return tenon::bench::run(count, words); } catch (const std::exception& error) {
  std::cerr << "tenon_bench: " << error.what() << '\n';
  return 1;
}
