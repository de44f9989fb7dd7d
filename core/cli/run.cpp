// `tenon run`: compiles a file, launches a kernel, and prints, compares and saves its buffers.
#include <list>
#include <map>
#include <print>
#include <set>

#include "commands.hpp"
#include "output_file.hpp"
#include "platform.hpp"
#include "support.hpp"
#include "timing.hpp"

namespace tenon::cli {
namespace {

/// A kernel's arguments on one device.
class Launch {
 public:
  /// `load(queue, buffer, position)` gives each buffer its content.
  Launch(const Context& context, const std::vector<Binding>& bindings, const auto& load)
      : queue_(context.default_queue()) {
    for (std::size_t position = 0; position < bindings.size(); ++position) {
      if (const auto* array = std::get_if<Array>(&bindings[position])) {
        const AnyBuffer& buffer = buffers_[position] = context.allocate<std::byte>(array->bytes());
        load(queue_, buffer, position);
        arguments_.emplace_back(buffer);
      } else {
        arguments_.push_back(std::get<Argument>(bindings[position]));
      }
    }
    queue_.finish();
  }

  /// The same arguments, with buffers of its own that hold what these hold now.
  [[nodiscard]] Launch copy_to(const Context& context, const std::vector<Binding>& bindings) const {
    return {context, bindings, [this](const Queue& queue, const AnyBuffer& buffer, std::size_t position) {
              queue.copy_from(buffer, queue_, buffers_.at(position));
            }};
  }

  /// Returns the microseconds of launch plus wait.
  double run(const Kernel& kernel, const LaunchOptions& options) const {
    return microseconds_of([&] { queue_.launch(kernel, options, arguments_).wait(); });
  }

  /// Makes `content` give what the buffer holds now, whatever later runs do to it.
  void freeze(std::size_t position) {
    AnyBuffer& buffer = buffers_.at(position);
    const AnyBuffer frozen = queue_.context().allocate<std::byte>(buffer.size());
    queue_.copy(frozen, buffer).wait();
    buffer = frozen;
  }

  [[nodiscard]] HostSpan<std::byte> content(std::size_t position) const {
    return queue_.map_bytes(buffers_.at(position), Access::read);
  }

 private:
  Queue queue_;
  std::map<std::size_t, AnyBuffer> buffers_;
  Arguments arguments_;
};

/// One use of the command, from the compiled kernel on.
class Run {
 public:
  Run(const RunOptions& options, Kernel kernel, Language language)
      : options_(options),
        kernel_(std::move(kernel)),
        bindings_(bind_arguments(kernel_.signature(), language, options.arguments)) {
    for (const std::string& name : options.print) wanted_.insert(find_buffer("--print", name));
    for (const Assignment& save : options.save) wanted_.insert(find_buffer("--save", save.name));
  }

  /// Runs on `context`, and once on `second` unless it is empty. Returns the first's buffers.
  Launch execute(const Engine& engine, const Context& context, const Context& second, RunReport& report) const {
    Launch launch(context, bindings_, [this](const Queue& queue, const AnyBuffer& buffer, std::size_t position) {
      HostSpan<std::byte> memory = queue.map_bytes(buffer, Access::write);
      array(position).fill(memory);
      queue.unmap(memory);
    });
    std::optional<Launch> other;
    if (second) other = launch.copy_to(second, bindings_);

    report.median_us = report.first_us = launch.run(kernel_, options_.launch);
    if (other) {
      other->run(kernel_, options_.launch);
      report.comparison = {second.device().id(), differences(launch, *other)};
      other.reset();
    }
    if (options_.repeat > 0) {
      for (const std::size_t position : wanted_) launch.freeze(position);
      std::vector<double> times;
      while (times.size() < options_.repeat) {
        engine.wait_for_compiles();
        times.push_back(launch.run(kernel_, options_.launch));
      }
      report.median_us = median(std::move(times));
    }
    return launch;
  }

  [[nodiscard]] RunReport::Printed printed(const Launch& launch, const std::string& name) const {
    const std::size_t position = find_buffer("--print", name);
    const HostSpan<std::byte> content = launch.content(position);
    return {name, array(position).layout, {content.begin(), content.end()}};
  }

  void save(const Launch& launch, const std::string& name, OutputFile& file) const {
    const std::size_t position = find_buffer("--save", name);
    write_npy(array(position), launch.content(position), [&](std::span<const std::byte> bytes) { file.write(bytes); });
  }

 private:
  [[nodiscard]] const Array& array(std::size_t position) const { return std::get<Array>(bindings_[position]); }

  [[nodiscard]] std::size_t find_buffer(std::string_view option, const std::string& name) const {
    const std::size_t position = concerning(option, [&] { return find_parameter(kernel_.signature(), name); });
    if (!std::holds_alternative<Array>(bindings_[position])) fail("{}: '{}' is not a buffer", option, name);
    return position;
  }

  [[nodiscard]] std::vector<std::pair<std::string, Difference>> differences(const Launch& first,
                                                                            const Launch& second) const {
    std::vector<std::pair<std::string, Difference>> found;
    for (std::size_t position = 0; position < bindings_.size(); ++position) {
      if (!std::holds_alternative<Array>(bindings_[position])) continue;
      const auto difference =
          compare(array(position).layout, first.content(position), second.content(position), options_.tolerance);
      if (difference) found.emplace_back(parameter_label(kernel_.signature(), position), *difference);
    }
    return found;
  }

  const RunOptions& options_;
  Kernel kernel_;
  std::vector<Binding> bindings_;
  std::set<std::size_t> wanted_;
};

/// Refuses, before any work is done, an output that cannot be written or that would overwrite another file in use.
void check_outputs(const RunOptions& options) {
  std::error_code ignored;
  const auto identity = [&](const std::string& name) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(to_path(name), ignored), ignored);
  };
  std::set<std::filesystem::path> taken{identity(options.file)};
  const auto check = [&](const std::string& name) {
    if (std::filesystem::is_other(to_path(name), ignored)) return;
    const OutputFile trial(name);
    if (!taken.insert(identity(name)).second) fail("{} is already the source or another output", name);
  };
  for (const Assignment& save : options.save) check(save.value);
  if (options.trace) check(*options.trace);
}

Device choose_device(const Engine& engine, const CompileOptions& options) {
  const auto cpu = options.checked && options.device.empty() ? engine.cpu_device() : std::nullopt;
  return cpu ? *cpu : engine.device(options.device);
}

std::string describe_differences(const RunReport& report) {
  if (!report.comparison || report.comparison->differences.empty()) return {};
  std::string text = std::format("{} and {} differ in", report.device.id, report.comparison->device);
  for (const char* separator = ""; const auto& [name, difference] : report.comparison->differences) {
    text += std::format("{} '{}'", std::exchange(separator, ","), name);
  }
  return text;
}

}  // namespace

Outcome run(const RunOptions& options) {
  platform::handle_fatal_signals(
      "tenon: bad memory access; most likely the kernel went outside a buffer, and --check tells where\n");
  const Source source = Source::from_file(options.file);
  check_outputs(options);
  std::list<OutputFile> outputs;
  EngineOptions settings;
  if (options.trace)
    settings.settings.push_back({"trace.file", sdk::to_text(outputs.emplace_back(*options.trace).draft())});
  const Engine engine(settings);
  const Context context = engine.context(choose_device(engine, options.compile));
  const Context second = options.compare ? engine.context(*options.compare) : Context();

  RunReport report{.device = context.device().info(), .repeat = options.repeat};
  Kernel kernel;
  report.compile_us = microseconds_of([&] { kernel = context.compile(source, options.compile); });
  report.kernel = kernel.name();
  if (const std::string_view warnings = trim(kernel.log()); !warnings.empty()) std::println(stderr, "{}", warnings);

  const Run job(options, kernel, kernel.language());
  const Launch launch = job.execute(engine, context, second, report);
  for (const std::string& name : options.print) report.buffers.push_back(job.printed(launch, name));
  std::string failure = describe_differences(report);
  if (failure.empty()) {
    for (const auto& [name, file] : options.save) job.save(launch, name, outputs.emplace_back(file));
    engine.close();
    for (OutputFile& file : outputs) file.finish();
    for (OutputFile& file : outputs) file.commit();
  }
  return {std::move(report), std::move(failure)};
}

}  // namespace tenon::cli
