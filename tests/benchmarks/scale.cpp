// What may grow with use: the plugins, the cache, a source, and the files of `tenon run`.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <format>
#include <fstream>

#include "suites.hpp"
#include "support/support.hpp"

namespace tenon::bench {
namespace {

struct Size {
  std::string name;
  int manifests;
  int cache_entries;
  int source_lines;
  std::size_t file_bytes;
};

/// Each line is a function that the kernel reaches, and that adds 1 to its argument.
std::string source_of(int lines) {
  std::string text;
  for (int line = 0; line < lines - 1; ++line) {
    const int child = (2 * line) + 1;
    const auto call = [&](int other, const char* value) {
      return other < lines - 1 ? std::format("f{}({}, x)", other, value) : std::string(value);
    };
    text.insert(0, std::format("static uint f{0}(uint v, global uint* x) {{ uint w = {1}; x[1 + {0} % 64] ^= w * {0}; "
                               "return {2} + 1; }}\n",
                               line, call(child, "v"), call(child + 1, "w")));
  }
  return text + "kernel void k(global uint* x) { x[0] = f0(0, x); }\n";
}

void run_program(std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = posix_spawnp(&child, pointers[0], &quiet, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&quiet);
  if (status != 0 || waitpid(child, &status, 0) != child || status != 0) throw std::runtime_error(words[0] + " failed");
}

class Scale {
 public:
  Scale(Session& session, Table& table, const Size& size) : session_(session), table_(table), size_(size) {}

  void time_discovery() {
    const std::string row = std::format("new engine, {} more manifests", size_.manifests);
    if (!begins(row)) return;
    const std::string manifest = test::read_file(test::build_path("lib/tenon/plugins/cpu.yaml"));
    std::filesystem::create_directory(folder_.path() / "plugins");
    std::filesystem::copy(test::build_path("lib/tenon/plugins/tenon-cpu.so"), folder_.path() / "plugins");
    for (int index = 0; index < size_.manifests; ++index) {
      folder_.write(std::format("plugins/{}.yaml", index),
                    std::format("name: vendor{}{}", index, manifest.substr(manifest.find('\n'))));
    }
    const EngineOptions options = test::isolated_options({{"plugin_paths", folder_.path() / "plugins"}});
    if (Engine(options).probe("vendor0").status != PluginStatus::ready) throw std::runtime_error("no plugin was found");
    add(row, [&] { std::ignore = Engine(options); });
  }

  void time_cache() {
    const std::string row = std::format("cache of {} entries", size_.cache_entries);
    if (!begins(row)) return;
    const Engine engine = engine_with_cache("full");
    check_kernel(engine, 2);
    for (int index = 0; index < size_.cache_entries; ++index)
      folder_.write(std::format("full/{:032x}.entry", index), std::string(4096, 'x'));
    add(row + ", start to result on a hit", [&] { check_kernel(engine_with_cache("full"), 2); });
    add(row + ", start to result on a miss", [&] { check_kernel(engine_with_cache("full"), 2, true); });
    add(row + ", listing", [&] { std::ignore = engine.cache_info(); });
  }

  void time_source() {
    const std::string row = std::format("source of {} lines", size_.source_lines);
    if (!begins(row)) return;
    add_once(row + ", cold", [&] { check_kernel(engine_with_cache("source"), size_.source_lines); });
    add(row + ", warm", [&] { check_kernel(engine_with_cache("source"), size_.source_lines); });
  }

  void time_command() {
    const std::string row = std::format("{} KiB of .npy", size_.file_bytes >> 10);
    if (!begins(row)) return;
    const test::ScopedVariable cache("TENON_CACHE_DIR", folder_.path() / "command");
    const std::string source = folder_.write("k.cl", "kernel void k(global float* x) { x[get_global_id(0)] += 1; }");
    const std::string count = std::to_string(size_.file_bytes / sizeof(float));
    const std::string in = folder_.path() / "in.npy";
    const std::string out = folder_.path() / "out.npy";
    const auto run = [&](std::vector<std::string> words) {
      words.insert(words.begin(), {test::build_path("bin/tenon"), "run", source, "--device", "cpu", "--global", count});
      run_program(words);
    };
    run({"x=zeros:" + count, "--save", "x=" + in});
    add(row + ", cat", [&] { run_program({"cat", in}); });
    add(row + ", tenon run", [&] { run({"x=@" + in}); });
    add(row + ", cp", [&] { std::filesystem::remove(out), run_program({"cp", "--reflink=never", in, out}); });
    add(row + ", tenon run --save", [&] { std::filesystem::remove(out), run({"x=@" + in, "--save", "x=" + out}); });
    float last = 0;
    std::ifstream(out, std::ios::binary).seekg(-4, std::ios::end).read(reinterpret_cast<char*>(&last), sizeof last);
    if (last != 2) throw std::runtime_error("tenon run saved a wrong result");
  }

 private:
  [[nodiscard]] bool begins(const std::string& row) const { return session_.begins(row + ", " + size_.name); }
  void add(const std::string& row, const Action& action) {
    table_.rows.push_back({row, race({{action}}, session_.seconds)});
  }
  void add_once(const std::string& row, const Action& action) {
    table_.rows.push_back({row, {microseconds_of(action)}});
  }

  [[nodiscard]] Engine engine_with_cache(const std::string& name) const {
    return Engine(test::isolated_options({{"cache.directory", folder_.path() / name}}));
  }

  void check_kernel(const Engine& engine, int lines, bool is_new = false) {
    std::string& source = sources_[lines];
    if (source.empty()) source = source_of(lines);
    const Kernel kernel =
        engine.compile(source, {.device = "cpu", .defines = {std::format("NEW={}", is_new ? ++builds_ : 0)}});
    std::vector<int> x(65);
    engine.execute(kernel, {.global = 1, .device = "cpu"}, x);
    if (x[0] != lines - 1) throw std::runtime_error("a generated kernel is wrong");
  }

  Session& session_;
  Table& table_;
  const Size& size_;
  test::TemporaryDirectory folder_;
  std::map<int, std::string> sources_;
  int builds_ = 0;
};

}  // namespace

void time_scale(Session& session) {
  for (const Size& size : {Size{"small", 1, 10, 50, 4 << 10}, Size{"large", 50, 10'000, 5'000, 1 << 30}}) {
    Table table{"cpu: microseconds at " + size.name + " scale", {"time"}};
    Scale scale(session, table, size);
    scale.time_discovery();
    scale.time_cache();
    scale.time_source();
    scale.time_command();
    session.report.add(table);
  }
}

}  // namespace tenon::bench
