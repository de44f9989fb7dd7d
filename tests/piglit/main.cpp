// tenon-piglit: runs the OpenCL program tests of an installed piglit on one device.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <map>
#include <thread>

#include "workers.hpp"

namespace tenon::piglit {
namespace {

namespace fs = std::filesystem;

struct Options {
  std::string device = "cpu";
  fs::path root = TENON_PIGLIT_ROOT;
  unsigned jobs = std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<std::string> parts;
};

std::vector<fs::path> find_files(const Options& options) {
  std::vector<fs::path> files;
  for (const char* folder : {"tests/cl/program/execute", "generated_tests/cl"}) {
    if (!fs::is_directory(options.root / folder)) {
      throw std::runtime_error((options.root / folder).string() + " is missing; install piglit, or give its --root");
    }
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(options.root / folder)) {
      const fs::path& path = entry.path();
      const std::string name = path.lexically_relative(options.root);
      const auto matches = [&](const std::string& part) { return name.contains(part); };
      if (path.extension() != ".cl" && path.extension() != ".program_test") continue;
      if (options.parts.empty() || std::ranges::any_of(options.parts, matches)) files.push_back(path);
    }
  }
  if (files.empty()) throw std::runtime_error("no test file matches");
  std::ranges::sort(files);
  return files;
}

bool run_and_report(const Options& options) {
  const std::vector<fs::path> files = find_files(options);
  const std::vector<Result> results = run_in_workers(files, options.device, options.jobs);
  std::map<Verdict, int> counts;
  const std::map<Verdict, const char*> labels{
      {Verdict::failed, "failed  "}, {Verdict::wrong, "wrong   "}, {Verdict::skipped, "skipped "}};
  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto& [verdict, reason] = results[index];
    ++counts[verdict];
    if (verdict != Verdict::passed)
      std::cout << labels.at(verdict) << files[index].filename().string() << ": " << reason << '\n';
  }
  std::cout << options.device << ": " << counts[Verdict::passed] << " passed, " << counts[Verdict::failed]
            << " failed, " << counts[Verdict::wrong] << " wrong themselves, " << counts[Verdict::skipped]
            << " skipped\n";
  return counts[Verdict::failed] == 0;
}

int run(int count, char** words) {
  Options options;
  CLI::App app(
      "Runs piglit's OpenCL C tests. A test is \"wrong\" if it fails only where it contradicts the specification.");
  app.add_option("parts", options.parts, "Runs only the files whose path holds one of these");
  app.add_option("--device", options.device, "A device selector")->capture_default_str();
  app.add_option("--root", options.root, "Where piglit is installed")
      ->envname("TENON_PIGLIT_ROOT")
      ->capture_default_str();
  app.add_option("-j,--jobs", options.jobs, "Files to run at once")->check(CLI::Range(1, 1024))->capture_default_str();
  CLI11_PARSE(app, count, words);
  return run_and_report(options) ? 0 : 1;
}

}  // namespace
}  // namespace tenon::piglit

int main(int count, char** words) try { return tenon::piglit::run(count, words); } catch (const std::exception& error) {
  std::cerr << "tenon-piglit: " << error.what() << '\n';
  return 1;
}
