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
  if (config["clc_version_min"] > "12") return "needs OpenCL C 2.0";
  if (!config["device_regex"].empty()) return "is only for devices named " + config["device_regex"];
  for (const std::string& extension : words_of(config["require_device_extensions"])) {
    if (std::ranges::count(device.extensions, extension) == 0) return "needs " + extension;
  }
  for (const Section& test : file.tests) {
    const Range local = range_of(test, "local_size");
    if (!std::ranges::equal(local.sizes, device.max_local, std::less_equal())) return "needs larger work-groups";
  }
  return "";
}

/// Describes the first wrong output. Empty if there is none.
std::string run_test(const Context& context, const Program& program, const Section& test) {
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
  for (const Values& output : outputs) {
    const std::vector<std::byte> actual = queue.read(buffers[output.parameter].as<std::byte>());
    if (actual.size() < output.bytes.size()) return "an output is longer than the input in its buffer";
    if (std::string mismatch = output.mismatch(actual); !mismatch.empty()) return mismatch;
  }
  return "";
}

}  // namespace

Result run_file(const Context& context, const std::filesystem::path& path) {
  std::string current = "building";
  try {
    const TestFile file = read_test_file(path);
    if (std::string reason = reason_to_skip(file, context.device().info()); !reason.empty()) {
      return {Verdict::skipped, reason};
    }
    const Program program =
        context.build(Source::from_file(file.source),
                      {.language = Language::opencl_c, .extra_flags = words_of(file.config["build_options"])});
    std::string failures;
    for (const Section& test : file.tests) {
      current = test["name"];
      const std::string mismatch = run_test(context, program, test);
      if (!mismatch.empty()) failures.append("\n  ").append(current).append(": ").append(mismatch);
    }
    return {failures.empty() ? Verdict::passed : Verdict::failed, failures};
  } catch (const DeviceLost&) {
    throw;
  } catch (const std::exception& error) {
    return {Verdict::failed, current + ": " + error.what()};
  }
}

}  // namespace tenon::piglit
