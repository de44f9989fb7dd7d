// Tenon beside its peers. Each workload runs on each runtime in a process of its own, with empty caches, and the
// runtimes take turns so that a noisy minute hits them all.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <regex>

#include "bare_opencl.hpp"
#include "overhead.hpp"
#include "report.hpp"
#include "support/support.hpp"

namespace tenon::bench {
namespace {

namespace fs = std::filesystem;

struct Options {
  std::string filter;
  std::vector<std::string> backends;
  std::vector<std::string> peers;
  double seconds = 0.5;
  std::string json;
  /// In a child: the workload, then the runtime.
  std::vector<std::string> child;
};

struct Runtime {
  std::string name;
  /// One of Tenon's backends, or "bare-cpu" or "bare-gpu" for the OpenCL API.
  std::string kind;
  std::vector<std::string> environment;
};

std::vector<workloads::Workload> all_workloads() {
  return workloads::load_workloads(test::data_path("workloads"), ".cl");
}

Problem load_problem(const std::string& name) {
  const auto all = all_workloads();
  return Problem(*std::ranges::find(all, name, &workloads::Workload::name));
}

Json run_child(const std::string& workload, const std::string& kind, double seconds) {
  const Problem problem = load_problem(workload);
  const auto runner = kind.starts_with("bare-")
                          ? open_bare_opencl(kind == "bare-gpu" ? DeviceType::gpu : DeviceType::cpu)
                          : std::make_unique<workloads::TenonRunner>(Engine(test::isolated_options()).context(kind));
  const Measurement result = measure(*runner, problem, seconds);
  return {{"runtime", result.runtime},
          {"build_us", result.build_us},
          {"first_us", result.first_us},
          {"median_us", result.median_us}};
}

Json spawn_child(const std::string& workload, const Runtime& runtime, double seconds) {
  const test::TemporaryDirectory scratch;
  const std::string folder = scratch.path();
  const std::string result = folder + "/result.json";
  std::vector<std::string> words{"env", "POCL_CACHE_DIR=" + folder, "CUDA_CACHE_PATH=" + folder};
  words.insert(words.end(), runtime.environment.begin(), runtime.environment.end());
  words.insert(words.end(), {fs::canonical("/proc/self/exe"), "--child", workload, runtime.kind, "--seconds",
                             std::to_string(seconds), "--json", result});
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, "env", nullptr, nullptr, arguments.data(), environ) == 0) waitpid(child, &status, 0);
  if (status != 0) throw std::runtime_error(workload + " failed on " + runtime.name);
  return Json::parse(std::ifstream(result));
}

Runtime peer_in(const fs::path& given) {
  const fs::path prefix = fs::canonical(given);
  const fs::path vendors = prefix / "etc/OpenCL/vendors";
  if (!fs::is_directory(vendors)) throw std::runtime_error(vendors.string() + " does not exist");
  Runtime peer{prefix.filename(), "bare-cpu", {"OCL_ICD_VENDORS=" + vendors.string(), "OCL_ICD_FILENAMES="}};
  // A runtime from conda may need a newer C++ library than the system's.
  if (const fs::path library = prefix / "lib/libstdc++.so.6"; fs::exists(library))
    peer.environment.push_back("LD_PRELOAD=" + library.string());
  return peer;
}

/// Tenon's backends that have a device and a peer, each first in its list.
std::map<std::string, std::vector<Runtime>> choose_runtimes(const Engine& engine, const Options& options) {
  std::map<std::string, std::vector<Runtime>> runtimes{{"cpu", {{"tenon", "cpu"}}}, {"cuda", {{"tenon", "cuda"}}}};
  for (const std::string& prefix : options.peers) {
    const Runtime peer = peer_in(prefix);
    if (std::ranges::count(runtimes["cpu"], peer.name, &Runtime::name) != 0 || peer.name == "system") {
      throw std::runtime_error("a peer is named after its folder, and the name " + peer.name + " is taken");
    }
    runtimes["cpu"].push_back(peer);
  }
  if (engine.find_device("opencl:cpu")) runtimes["cpu"].push_back({"system", "bare-cpu"});
  if (engine.find_device("opencl:gpu")) runtimes["cuda"].push_back({"opencl", "bare-gpu"});
  std::erase_if(runtimes, [&](const auto& entry) {
    const auto& [backend, list] = entry;
    if (!options.backends.empty() && std::ranges::count(options.backends, backend) == 0) return true;
    const bool lacking = list.size() < 2 || !engine.find_device(backend);
    if (lacking) std::cerr << backend << " is left out: it has no device or no peer\n";
    return lacking;
  });
  return runtimes;
}

Json measure_overhead(const Engine& engine, double seconds) {
  Json rows = Json::object();
  const auto add = [&](const std::vector<Overhead>& measured) {
    for (const auto& [name, tenon_us, driver_us] : measured) {
      rows[name] = {{"tenon_us", tenon_us}, {"driver_us", driver_us}, {"speedup", driver_us / tenon_us}};
    }
  };
  const Problem tiny = load_problem("tiny");
  for (const DeviceType type : {DeviceType::cpu, DeviceType::gpu}) {
    if (engine.find_device("opencl:" + to_string(type))) add(opencl_overhead(engine, type, tiny, seconds));
  }
#ifdef TENON_BENCH_CUDA
  if (engine.find_device("cuda")) add(cuda_overhead(engine, seconds));
#endif
  return rows;
}

Json run_all(const Options& options) {
  const std::regex filter(options.filter);
  const Engine engine(test::isolated_options());
  Json report{{"backends", Json::object()}, {"overhead", Json::object()}};
  for (const auto& [backend, runtimes] : choose_runtimes(engine, options)) {
    Json results;
    for (const workloads::Workload& workload : all_workloads()) {
      if (!std::regex_search(workload.name, filter)) continue;
      std::cerr << backend << ": " << workload.name << '\n';
      for (const Runtime& runtime : runtimes)
        results[workload.name][runtime.name] = spawn_child(workload.name, runtime, options.seconds);
    }
    if (!results.empty()) report["backends"][backend] = summarize(results);
  }
  if (std::regex_search("overhead", filter)) report["overhead"] = measure_overhead(engine, options.seconds);
  if (report["backends"].empty() && report["overhead"].empty())
    throw std::runtime_error("nothing to run matches '" + options.filter + "'");
  print_report(std::cout, report);
  return report;
}

int run(int count, char** words) {
  Options options;
  CLI::App app("Times the workloads on Tenon and on its peers. A speedup is against the fastest peer.");
  app.add_option("--filter", options.filter, "Runs the workloads whose name matches, and \"overhead\" if that does")
      ->type_name("REGEX");
  app.add_option("--backend", options.backends, "Runs the workloads on this backend alone")
      ->check(CLI::IsMember({"cpu", "cuda"}));
  app.add_option("--peer", options.peers, "The prefix of another OpenCL runtime for the CPU; may be repeated")
      ->check(CLI::ExistingDirectory);
  app.add_option("--seconds", options.seconds, "How long to warm up, and then to measure")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  app.add_option("--json", options.json, "Also writes the results to this file");
  app.add_option("--child", options.child)->expected(2)->group("");
  CLI11_PARSE(app, count, words);

  const Json results =
      options.child.empty() ? run_all(options) : run_child(options.child[0], options.child[1], options.seconds);
  if (!options.json.empty() && !(std::ofstream(options.json) << results.dump(2) << '\n' << std::flush)) {
    throw std::runtime_error("cannot write " + options.json);
  }
  return 0;
}

}  // namespace
}  // namespace tenon::bench

int main(int count, char** words) try { return tenon::bench::run(count, words); } catch (const std::exception& error) {
  std::cerr << "tenon_bench: " << error.what() << '\n';
  return 1;
}
