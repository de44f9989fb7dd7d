// tenon-piglit: runs the OpenCL program tests of an installed piglit on one device.
#include <getopt.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <map>

#include "workers.hpp"

namespace tenon::piglit {
namespace {

namespace fs = std::filesystem;

constexpr const char* usage = R"(usage: tenon-piglit [--device SELECTOR] [--root DIR] [-j JOBS] [PART-OF-PATH...]

Runs the test files whose path holds one of the parts, or all. The device is cpu unless given, and the root is
$TENON_PIGLIT_ROOT or else )" TENON_PIGLIT_ROOT R"(.
Exit status: 0, 1 if a test fails that is not known to be wrong itself, 2 for wrong usage.
)";

/// They count as failures, but do not fail the run.
const std::map<std::string, std::string> wrong_tests{};

struct Options {
  std::string device = "cpu";
  fs::path root = TENON_PIGLIT_ROOT;
  int jobs = 1;
  std::vector<std::string> parts;
};

std::optional<Options> read_options(int argc, char** argv) {
  Options options;
  if (const char* root = std::getenv("TENON_PIGLIT_ROOT")) options.root = root;
  const std::array<option, 3> names{
      {{"device", required_argument, nullptr, 'd'}, {"root", required_argument, nullptr, 'r'}}};
  for (int letter = 0; (letter = getopt_long(argc, argv, "j:", names.data(), nullptr)) != -1;) {
    if (letter == 'd') options.device = optarg;
    if (letter == 'r') options.root = optarg;
    if (letter == 'j') options.jobs = std::atoi(optarg);
    if (letter == '?' || options.jobs < 1) return std::nullopt;
  }
  options.parts.assign(argv + optind, argv + argc);
  return options;
}

std::vector<fs::path> find_files(const Options& options) {
  std::vector<fs::path> files;
  for (const char* folder : {"tests/cl/program/execute", "generated_tests/cl"}) {
    if (!fs::is_directory(options.root / folder)) {
      throw std::runtime_error((options.root / folder).string() + " is missing; install piglit, or give its --root");
    }
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(options.root / folder)) {
      const fs::path& path = entry.path();
      const std::string name = path.lexically_relative(options.root);
      const auto matches = [&](const std::string& part) { return name.find(part) != std::string::npos; };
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
  int wrong = 0;
  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto& [verdict, reason] = results[index];
    const std::string name = files[index].filename();
    ++counts[verdict];
    if (verdict == Verdict::passed) continue;
    std::cout << (verdict == Verdict::failed ? "failed  " : "skipped ") << name << ": " << reason << '\n';
    if (verdict == Verdict::failed && wrong_tests.contains(name)) {
      std::cout << "  The test is wrong: " << wrong_tests.at(name) << '\n';
      ++wrong;
    }
  }
  std::cout << options.device << ": " << counts[Verdict::passed] << " passed, " << counts[Verdict::failed]
            << " failed (" << wrong << " wrong themselves), " << counts[Verdict::skipped] << " skipped\n";
  return counts[Verdict::failed] == wrong;
}

}  // namespace
}  // namespace tenon::piglit

int main(int argc, char** argv) {
  using namespace tenon::piglit;
  try {
    if (const auto options = read_options(argc, argv)) return run_and_report(*options) ? 0 : 1;
    std::cerr << usage;
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "tenon-piglit: " << error.what() << '\n';
    return 1;
  }
}
