#include "run.hpp"

#include <algorithm>
#include <tenon/error.hpp>

#include "test_file.hpp"
#include "values.hpp"

namespace tenon::piglit {
namespace {

Range range_of(const Section& test, const std::string& key) {
  const std::vector<std::string> sizes = words_of(test[key]);
  Range range;
  if (sizes.empty()) return range;
  range.dimensions = test["dimensions"].empty() ? 1 : std::stoul(test["dimensions"]);
  for (std::size_t axis = 0; axis < range.dimensions; ++axis) range.sizes.at(axis) = std::stoull(sizes.at(axis), {}, 0);
  return range;
}

std::string reason_to_skip(const TestFile& file, const DeviceInfo& device) {
  const Section& config = file.config;
  if (config["need_image_support"] == "true") return "needs images";

  if (!config["device_regex"].empty()) return "is only for devices named " + config["device_regex"];
  for (const std::string& extension : words_of(config["require_device_extensions"])) {
    if (!std::ranges::contains(device.extensions, extension)) return "needs " + extension;
  }
  for (const Section& test : file.tests) {
    const Range local = range_of(test, "local_size");
    if (!std::ranges::equal(local.sizes, device.max_local, std::less_equal())) return "needs larger work-groups";
  }
  return "";
}

Result run_test(const Context& context, const Program& program, const Section& test, const Erratum* erratum) {
  const Kernel kernel = program.kernel(test["kernel_name"]);
  const std::vector<Parameter>& parameters = kernel.signature().parameters;
  Arguments arguments(parameters.size(), nullptr);
  std::map<std::size_t, AnyBuffer> buffers;
  for (const std::string& line : test.inputs) {
    const Values input(line);
    Argument& argument = arguments.at(input.parameter);
    if (parameters[input.parameter].kind == ParameterKind::local) {
      argument = LocalMemory{.bytes = input.bytes.size()};
    } else if (!input.is_buffer) {
      ElementType type = parameters[input.parameter].type;
      type.size = input.bytes.size();
      argument = Argument::value(type, input.bytes.data());
    } else if (!input.is_null) {
      argument = buffers[input.parameter] = context.upload(input.bytes);
    }
  }

  const std::vector<Values> outputs(test.outputs.begin(), test.outputs.end());
  for (const Values& output : outputs) {
    if (buffers.contains(output.parameter)) continue;
    // Pooled memory may still hold the right values, from the previous launch.
    const std::vector<std::byte> filler(output.bytes.size(), std::byte{0xa5});
    arguments.at(output.parameter) = buffers[output.parameter] = context.upload(filler);
  }

  const Range global = range_of(test, "global_size");
  const Queue queue = context.default_queue();
  queue.launch(kernel,
               {.global = global.dimensions == 0 ? Range(1) : global,
                .local = range_of(test, "local_size"),
                .offset = range_of(test, "global_offset")},
               arguments);
  queue.finish();
  Result result{Verdict::passed, ""};
  for (const Values& output : outputs) {
    const std::vector<std::byte> actual = queue.read(buffers[output.parameter].as<std::byte>());
    if (actual.size() < output.bytes.size()) return {Verdict::failed, "an output is longer than its buffer's input"};
    if (std::string mismatch = output.mismatch(actual, erratum); !mismatch.empty()) return {Verdict::failed, mismatch};
    if (erratum != nullptr && !output.mismatch(actual).empty()) result = {Verdict::wrong, erratum->reason};
  }
  return result;
}

CompileOptions options_of(const Section& config) {
  CompileOptions options{.language = Language::opencl_c, .extra_flags = words_of(config["build_options"])};
  if (config["clc_version_min"] == "20") options.extra_flags.emplace_back("-cl-std=CL2.0");
  return options;
}

}  // namespace

Result run_file(const Context& context, const std::filesystem::path& path) {
  std::string current = "building";
  try {
    const TestFile file = read_test_file(path);
    if (std::string reason = reason_to_skip(file, context.device().info()); !reason.empty()) {
      return {Verdict::skipped, reason};
    }
    const Program program = context.build(Source::from_file(file.source), options_of(file.config));
    const auto erratum = errata.find(path.filename());
    Result best{Verdict::passed, ""};
    std::string failures;
    for (const Section& test : file.tests) {
      current = test["name"];
      const Result result = run_test(context, program, test, erratum == errata.end() ? nullptr : &erratum->second);
      if (result.verdict == Verdict::wrong) best = result;
      if (result.verdict == Verdict::failed) failures.append("\n  ").append(current).append(": ").append(result.reason);
    }
    return failures.empty() ? best : Result{Verdict::failed, failures};
  } catch (const DeviceLost&) {
    throw;
  } catch (const std::exception& error) {
    return {Verdict::failed, current + ": " + error.what()};
  }
}

}  // namespace tenon::piglit
