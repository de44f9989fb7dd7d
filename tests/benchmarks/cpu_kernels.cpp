// The cpu backend beside OpenCL runtimes for the CPU. Each workload runs on each runtime in a process of its own, since
// no two peers can share one, and since start-up time and memory are measured too.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <ranges>

#include "bare_opencl.hpp"
#include "suites.hpp"
#include "support/support.hpp"

namespace tenon {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementType, scalar, lanes, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, kind, name, type)
}  // namespace tenon

namespace tenon::bench {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

struct Runtime {
  std::string name;
  std::vector<std::string> environment;
};

Runtime peer_in(const fs::path& given) {
  const fs::path prefix = fs::canonical(given);
  const fs::path vendors = prefix / "etc/OpenCL/vendors";
  if (!fs::is_directory(vendors)) throw std::runtime_error(vendors.string() + " does not exist");
  Runtime peer{prefix.filename(), {"OCL_ICD_VENDORS=" + vendors.string(), "OCL_ICD_FILENAMES="}};
  // A runtime from conda may need a newer C++ library than the system's.
  if (const fs::path library = prefix / "lib/libstdc++.so.6"; fs::exists(library))
    peer.environment.push_back("LD_PRELOAD=" + library.string());
  return peer;
}

std::vector<Runtime> list_runtimes(const Session& session) {
  std::vector<Runtime> runtimes{{"tenon"}};
  if (session.engine.find_device("opencl:cpu")) runtimes.push_back({"system"});
  for (const std::string& prefix : session.peers) {
    const Runtime peer = peer_in(prefix);
    if (std::ranges::contains(runtimes, peer.name, &Runtime::name))
      throw std::runtime_error("a peer is named after its folder, and the name " + peer.name + " is taken");
    runtimes.push_back(peer);
  }
  return runtimes;
}

/// The child's caches lie in `folder`.
Json ask_child(const Runtime& runtime, const test::TemporaryDirectory& folder, Json request) {
  request["runtime"] = runtime.name;
  const fs::path file = folder.write("exchange.json", request.dump());
  const std::string cache = folder.path();
  std::vector<std::string> words{"env", "POCL_CACHE_DIR=" + cache, "TENON_CACHE_DIR=" + cache + "/tenon"};
  words.insert(words.end(), runtime.environment.begin(), runtime.environment.end());
  words.insert(words.end(), {fs::canonical("/proc/self/exe"), "--child", file});
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, "env", nullptr, nullptr, arguments.data(), environ) == 0) waitpid(child, &status, 0);
  if (status != 0) throw std::runtime_error(request.at("file").get<std::string>() + " failed on " + runtime.name);
  return Json::parse(std::ifstream(file));
}

double peak_mebibytes() {
  const std::string status = test::read_file("/proc/self/status");
  return std::stod(status.substr(status.find("VmHWM:") + 6)) / 1024;
}

std::vector<double> column_of(const std::vector<Json>& answers, const char* key) {
  std::vector<double> figures;
  for (const Json& answer : answers) {
    if (answer.contains(key)) figures.push_back(answer[key]);
  }
  return figures;
}

/// The middle one of five starts on a cache that the first has filled.
Json start_warm(const Runtime& runtime, const Json& request) {
  const test::TemporaryDirectory folder;
  ask_child(runtime, folder, request);
  std::vector<Json> answers(5);
  for (Json& answer : answers) answer = ask_child(runtime, folder, request);
  std::ranges::sort(answers, {}, [](const Json& answer) { return answer.at("start_ms").get<double>(); });
  return answers[answers.size() / 2];
}

}  // namespace

void run_cpu_child(const std::string& file) {
  const Json request = Json::parse(std::ifstream(file));
  Problem problem(workloads::load_workload(request.at("file").get<std::string>()),
                  {.parameters = request.at("parameters")});
  const bool is_tenon = request.at("runtime") == "tenon";
  // A peer's time counts even if its result is wrong: leaving it out could only flatter Tenon.
  std::string mismatch;
  if (!is_tenon) problem.on_mismatch = [&](const std::string& found) { mismatch = found; };
  std::unique_ptr<workloads::Runner> runner;
  const double open_us = microseconds_of([&] {
    runner = is_tenon ? std::make_unique<workloads::TenonRunner>(Engine().context("cpu"))
                      : open_bare_opencl(DeviceType::cpu);
  });
  const double build_us = microseconds_of([&] { runner->build(problem.workload); });
  const double first_us = problem.check(*runner);
  Json answer{{"runtime", runner->describe()},
              {"source_ms", (build_us + first_us) / 1000},
              {"start_ms", (open_us + build_us + first_us) / 1000},
              {"memory", peak_mebibytes()}};
  if (request.contains("seconds")) {
    answer["launch_us"] = race(problem, {runner.get()}, request["seconds"]).front();
  } else if (is_tenon) {
    for (int launch = 0; launch < 1'000'000; ++launch) runner->launch(), runner->finish();
    answer["later_memory"] = peak_mebibytes();
  }
  if (!mismatch.empty()) answer["mismatch"] = mismatch;
  std::ofstream(file) << answer;
}

void time_cpu_kernels(Session& session) {
  const std::vector<Runtime> runtimes = list_runtimes(session);
  std::vector<std::string> names(runtimes.size());
  std::ranges::transform(runtimes, names.begin(), &Runtime::name);
  const auto request_for = [&](const workloads::Workload& workload) {
    const Kernel kernel = session.engine.compile(workload.source, {.device = "cpu"});
    return Json{{"file", workload.file}, {"parameters", kernel.signature().parameters}};
  };

  Table cold{"cpu: milliseconds from source to first result, cold cache", names};
  std::vector<Json> answers(runtimes.size());
  session.add_by_kind(
      {"cpu: microseconds per launch and wait", names}, ".cl", [&](const workloads::Workload& workload) {
        Json request = request_for(workload);
        request["seconds"] = session.seconds;
        std::ranges::transform(runtimes, answers.begin(),
                               [&](const Runtime& one) { return ask_child(one, {}, request); });
        for (const auto& [name, answer] : std::views::zip(names, answers)) {
          if (answer.contains("mismatch"))
            session.report.runtimes.emplace_back(name + " is wrong on " + workload.name, answer["mismatch"]);
        }
        cold.rows.push_back({workload.name, column_of(answers, "source_ms")});
        return column_of(answers, "launch_us");
      });
  session.report.add(cold);

  if (session.begins("warm start")) {
    const Json request = request_for(find_workload("tiny.cl"));
    std::ranges::transform(runtimes, answers.begin(), [&](const Runtime& one) { return start_warm(one, request); });
    session.report.add({"cpu: milliseconds from start to first result, warm cache",
                        names,
                        {{"tiny", column_of(answers, "start_ms")}}});
    session.report.add({"cpu: peak MiB of the whole process, warm cache",
                        names,
                        {{"first result", column_of(answers, "memory")},
                         {"a million launches later", column_of(answers, "later_memory")}}});
  }
  for (std::size_t index = 0; index < names.size() && !answers[index].is_null(); ++index)
    session.report.runtimes.emplace_back(names[index], answers[index].at("runtime"));
}

}  // namespace tenon::bench
