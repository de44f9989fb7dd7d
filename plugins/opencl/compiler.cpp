#include "compiler.hpp"

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <sstream>
#include <vector>

#include "include_folders.hpp"

namespace tenon::opencl {
namespace {

/// Defines go here and not among the options, where each driver splits and unquotes text in its own way.
std::string make_preamble(const sdk::Source& source, const std::string& salt) {
  std::ostringstream text;
  text << "// " << salt << '\n';
  for (const std::string& define : source.defines) {
    const auto equals = define.find('=');
    const std::string line =
        define.substr(0, equals) + ' ' + (equals == std::string::npos ? "1" : define.substr(equals + 1));
    text << "#define " << line.substr(0, line.find_first_of("\r\n")) << "\n\n";
  }
  text << "#line 1 " << std::quoted(source.name) << '\n';
  return text.str();
}

/// NVIDIA's driver ignores `#line`, and counts the preamble's lines in a file that it calls "<kernel>".
std::string restore_lines(std::string log, const std::string& name, long preamble_lines) {
  constexpr std::string_view marker = "<kernel>:";
  for (auto at = log.find(marker); at != std::string::npos; at = log.find(marker, at + 1)) {
    long line = 0;
    const char* end = std::from_chars(&log[at + marker.size()], log.data() + log.size(), line).ptr;
    if (line <= preamble_lines) continue;
    const std::string place = name + ':' + std::to_string(line - preamble_lines);
    log.replace(at, end - &log[at], place);
    at += place.size() - 1;
  }
  return log;
}

std::string make_options(const Device& device, const sdk::Source& source) {
  std::string options;
  if (source.optimization == 0) options += " -cl-opt-disable";
  if (source.has(TENON_COMPILE_FAST_MATH)) options += " -cl-fast-relaxed-math";
  if (source.has(TENON_COMPILE_WARNINGS_AS_ERRORS)) options += " -Werror";
  const bool wants_lines = source.has(TENON_COMPILE_DEBUG) || source.has(TENON_COMPILE_LINE_INFO);
  if (device.supports("cl_nv_compiler_options")) {
    if (wants_lines) options += " -nv-line-info";
    if (source.max_registers != 0) options += " -cl-nv-maxrregcount=" + std::to_string(source.max_registers);
  } else if (wants_lines && device.is_at_least("2.0")) {
    options += " -g";
  }
  for (const std::string& flag : source.extra_flags) options += ' ' + flag;
  return options;
}

}  // namespace

Compiler::Compiler(const Context& context, sdk::Source source, const std::string& salt)
    : device_(context.device.id),
      source_(std::move(source)),
      preamble_(make_preamble(source_, salt)),
      options_(make_options(context.device, source_)) {
  cl().retain_context(context.get());
  context_.reset(context.get());
}

ProgramHandle Compiler::build(const std::string& appendix, std::string& log) const {
  try {
    return build_with("-cl-kernel-arg-info", appendix, log);
  } catch (const sdk::Error&) {
    // NVIDIA's driver describes a kernel without parameters in PTX that its own assembler refuses.
    if (!log.contains("ptx input") || !log.contains("Parsing error")) throw;
  }
  return build_with("", appendix, log);
}

ProgramHandle Compiler::build_with(const std::string& option, const std::string& appendix, std::string& log) const {
  const IncludeFolders folders(source_);
  const std::string text = has_text() ? folders.redirect(preamble_ + source_.text) + "\n\n" + appendix : source_.text;
  const char* start = text.c_str();
  const std::size_t size = text.size();
  ProgramHandle program(has_text() ? cl().program_from_source(context(), 1, &start, &size)
                                   : cl().program_from_il(context(), start, size));

  const std::string options = option + options_ + folders.options();
  const cl_int status = cl().build_program.unchecked(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
  if (status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES) fail(status, cl().build_program.name);
  log = folders.restore_paths(query<std::string>(cl().build_info, program.get(), device_, CL_PROGRAM_BUILD_LOG));
  log = restore_lines(log, source_.name, std::ranges::count(preamble_, '\n'));
  if (status == CL_SUCCESS) return program;

  throw sdk::Error(TENON_COMPILATION, !log.empty() ? log
                                                   : source_.name + ": the build failed with " + status_name(status) +
                                                         ", given the options " + options);
}

std::string Compiler::binary_of(cl_program program) const {
  // An imported context may hold other devices too.
  const auto devices = query<std::vector<cl_device_id>>(cl().program_info, program, CL_PROGRAM_DEVICES);
  const auto index = static_cast<std::size_t>(std::ranges::find(devices, device_) - devices.begin());
  std::string binary(query<std::vector<std::size_t>>(cl().program_info, program, CL_PROGRAM_BINARY_SIZES).at(index),
                     '\0');
  std::vector<char*> outputs(devices.size());
  outputs[index] = binary.data();
  if (!binary.empty())
    cl().program_info(program, CL_PROGRAM_BINARIES, outputs.size() * sizeof(char*), static_cast<void*>(outputs.data()),
                      nullptr);
  return binary;
}

ProgramHandle load_binary(const Context& context, const std::string& binary) {
  const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  const cl_device_id* device = &context.device.id;
  ProgramHandle program(cl().program_from_binary.unchecked(context.get(), 1, device, &size, &start, nullptr, nullptr));
  if (program && cl().build_program.unchecked(program.get(), 1, device, "", nullptr, nullptr) != CL_SUCCESS) return {};
  return program;
}

}  // namespace tenon::opencl
