// The `tenon` command: its options and its exit status.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cmath>
#include <functional>
#include <map>
#include <print>

#include "commands.hpp"
#include "platform.hpp"
#include "support.hpp"

namespace tenon::cli {
namespace {

enum ExitStatus { success = 0, failure = 1, wrong_usage = 2 };

double parse_amount(const std::string& text) {
  const double amount = parse_real(text);
  if (!std::isfinite(amount) || amount < 0) fail("'{}' is not a finite number of 0 or more", text);
  return amount;
}

Seconds parse_seconds(const std::string& text) {
  constexpr Seconds longest = std::chrono::hours(24 * 365);
  const Seconds length(parse_amount(text));
  if (length > longest) fail("{} seconds are more than a year", text);
  return length;
}

std::string parse_text(const std::string& text) {
  if (text.empty()) fail("its value is empty");
  return text;
}

Language parse_language(const std::string& text) {
  constexpr std::array names{"opencl", "cuda", "ptx", "cubin", "spirv", "native"};
  const auto* found = std::ranges::find(names, lower_case(text));
  if (found == names.end()) fail("'{}' is not one of {:n:}", text, names);
  return static_cast<Language>(found - names.begin());
}

/// Adds an option that takes one word at each use, and gives `take` each.
CLI::Option* add_option(CLI::App& command, const std::string& name, const std::string& placeholder,
                        const std::string& help, const std::function<void(const std::string&)>& take) {
  const CLI::callback_t take_all = [name, take](const CLI::results_t& words) {
    for (const std::string& word : words) concerning(name, [&] { take(word); });
    return true;
  };
  return command.add_option(name, take_all, help)->type_name(placeholder);
}

auto sets(auto& target, auto parse) {
  return [&target, parse](const std::string& word) { target = parse(word); };
}

auto appends(auto& list, auto parse) {
  return [&list, parse](const std::string& word) { list.push_back(parse(word)); };
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "tenon " + version());
    app_.require_subcommand(0, 1);
    add_run(add(app_, "run", "Compile a kernel and run it", [this] { return run(run_); }));
    add(app_, "devices", "List the devices, best first", list_devices);
    add(app_, "plugins", "List the plugins, and load each that is enabled", list_plugins);

    CLI::App& examining = add(app_, "doctor", "Tell what works, what is absent and how to get it",
                              [this] { return doctor(probe_limit_); });
    add_option(examining, "--timeout", "SECONDS", "Time that each plugin may take (60)",
               sets(probe_limit_, parse_seconds));
    add(app_, "probe", "The doctor's child process", [this] { return probe(operand_); })
        .group("")
        ->add_option("PLUGIN", operand_)
        ->required();

    CLI::App& config = add(app_, "config", "Show each setting in force, and where it came from", list_settings);
    add(config, "check", "Validate a configuration file", [this] { return check_file(operand_); })
        .add_option("FILE", operand_, "The YAML file")
        ->type_name("")
        ->required();
    add(add(app_, "cache", "Show the kernel cache", show_cache), "clear", "Remove every cached kernel", clear_cache);

    CLI::App& measuring = add(app_, "bench", "Measure each device's bandwidth, arithmetic rate and launch time",
                              [this] { return bench(bench_devices_, bench_length_); });
    add_option(measuring, "--device", "SELECTOR", "Only this device; repeatable", appends(bench_devices_, parse_text))
        ->take_all();
    add_option(measuring, "--seconds", "SECONDS", "Length of each measurement (0.25)",
               sets(bench_length_, parse_seconds));
  }

  int execute(int count, const char* const* words) {
    try {
      app_.parse(count, words);
      if (app_.get_subcommands().empty()) fail("a command is missing\n\n{}", app_.help());
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const std::runtime_error& error) {
      std::println(stderr, "tenon: {}\nFor the options, add --help.", error.what());
      return wrong_usage;
    }
    CLI::App* chosen = &app_;
    while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();

    std::FILE* results = json_ ? platform::reserve_standard_output() : stdout;
    const Outcome outcome = actions_.at(chosen)();
    const std::string text = json_ ? to_json(outcome.report) : to_text(outcome.report);
    if (std::fwrite(text.data(), 1, text.size(), results) != text.size() || std::fflush(results) != 0) {
      fail("cannot write to standard output: {}", last_system_error());
    }
    if (!outcome.failure.empty()) fail("{}", outcome.failure);
    return success;
  }

 private:
  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& help, std::function<Outcome()> action) {
    CLI::App* command = parent.add_subcommand(name, help);
    command->add_flag_callback("--json", [this] { json_ = true; }, "Print JSON");
    actions_[command] = std::move(action);
    return *command;
  }

  void add_run(CLI::App& command) {
    const auto add = std::bind_front(add_option, std::ref(command));
    CompileOptions& compile = run_.compile;
    LaunchOptions& launch = run_.launch;
    add("FILE", "", "OpenCL C, CUDA C++, PTX, cubin or SPIR-V", sets(run_.file, parse_text))->required();
    add("ARGUMENTS", "NAME=VALUE", "One for each parameter", appends(run_.arguments, Assignment::parse))
        ->expected(0, -1)
        ->allow_extra_args();
    add("--kernel", "NAME", "Which kernel, such as 'sum<float>'", sets(compile.entry, parse_text));
    add("--language", "NAME", "opencl, cuda, ptx, cubin, spirv or native, where FILE does not tell",
        sets(compile.language, parse_language));
    add("--device", "SELECTOR", "BACKEND, BACKEND:INDEX, gpu, ...", sets(compile.device, parse_text));
    add("--global", "X[,Y[,Z]]", "Work-items in all, for CUDA source too", sets(launch.global, parse_range))
        ->required();
    add("--local", "X[,Y[,Z]]", "Work-items in a group", sets(launch.local, parse_range));
    add("--offset", "X[,Y[,Z]]", "The first global id", sets(launch.offset, parse_range));
    add("--shared", "BYTES", "Dynamic shared memory", sets(launch.shared_bytes, parse_count));
    add("-D", "NAME=VALUE", "Define a macro; repeatable", appends(compile.defines, parse_text))->take_all();
    add("-I", "DIR", "Search a folder for includes; repeatable", appends(compile.include_paths, parse_text))
        ->take_all();
    command.add_flag_callback("--fast-math", [&compile] { compile.fast_math = true; }, "Trade accuracy for speed");
    command.add_flag("--check", compile.checked, "Check bounds and barriers; on the CPU unless --device is given");
    add("--print", "NAME", "Print a buffer; repeatable", appends(run_.print, parse_text))->take_all()->delimiter(',');
    add("--save", "NAME=FILE.npy", "Save a buffer; repeatable", appends(run_.save, Assignment::parse))->take_all();
    CLI::Option* compare =
        add("--compare", "SELECTOR", "Fail if a second device gives other results", sets(run_.compare, parse_text));
    add("--tolerance", "FRACTION", "Of a buffer's largest magnitude (1e-4)", sets(run_.tolerance, parse_amount))
        ->needs(compare);
    add("--repeat", "N", "Time N further runs", sets(run_.repeat, parse_count));
    add("--timeout", "SECONDS", "Fail a launch that takes longer", [&launch](const std::string& word) {
      launch.timeout = std::chrono::duration_cast<std::chrono::nanoseconds>(parse_seconds(word));
    });
    add("--trace", "FILE", "Write a trace for Perfetto", sets(run_.trace, parse_text));
    command.footer(
        "Arguments go by parameter name or position (0=...), and take the declared type:\n"
        "  value         a=2.5  v=[1,2,3,4]\n"
        "  buffer        x=[1,2,3]  x=@x.npy  x=zeros:N  x=iota:N  x=random:N  x=null\n"
        "  local memory  t=local:N\n"
        "For a struct, a void pointer or PTX, the types come first: p=int,float:[1,2.5]  0=float:zeros:N\n\n"
        "Example:\n"
        "  tenon run axpy.cl --global 4 y=zeros:4 x=iota:4 a=2.5 n=4 --print y");
  }

  CLI::App app_{"Compiles compute kernels and runs them on any installed backend.", "tenon"};
  std::map<const CLI::App*, std::function<Outcome()>> actions_;
  bool json_ = false;
  std::string operand_;
  RunOptions run_;
  Seconds probe_limit_{60};
  std::vector<std::string> bench_devices_;
  Seconds bench_length_{0.25};
};

}  // namespace
}  // namespace tenon::cli

int main(int count, char** words) {
  try {
    return tenon::cli::CommandLine().execute(count, words);
  } catch (const std::bad_alloc&) {
    std::fputs("tenon: out of host memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tenon: %s\n", error.what());
  }
  return tenon::cli::failure;
}
