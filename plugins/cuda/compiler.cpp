#include "compiler.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>
#include <tenon/sdk/includes.hpp>

#include "chaining.hpp"
#include "nvrtc.hpp"
#include "reductions.hpp"

namespace tenon::cuda {
namespace {

sdk::Artifact run_assembler(CUcontext context, const sdk::Source& ptx) {
  std::string errors(std::size_t{1} << 16, '\0');
  std::vector<CUjit_option> options;
  std::vector<void*> values;
  const auto set = [&](CUjit_option option, std::uint64_t value) {
    options.push_back(option);
    values.push_back(sdk::from_native<void*>(value));
  };
  set(CU_JIT_ERROR_LOG_BUFFER, sdk::to_native(errors.data()));
  set(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, errors.size() - 1);
  if (ptx.optimization < 3) set(CU_JIT_OPTIMIZATION_LEVEL, ptx.optimization);
  if (ptx.max_registers != 0) set(CU_JIT_MAX_REGISTERS, ptx.max_registers);
  if (ptx.has(TENON_COMPILE_DEBUG) || ptx.has(TENON_COMPILE_LINE_INFO)) set(CU_JIT_GENERATE_LINE_INFO, 1);

  const Scope scope(context);
  CUlinkState state = nullptr;
  cu().create_link(static_cast<unsigned>(options.size()), options.data(), values.data(), &state);
  const LinkHandle link(state, {context});
  void* cubin = nullptr;
  std::size_t bytes = 0;
  try {
    cu().add_to_link(state, CU_JIT_INPUT_PTX, const_cast<char*>(ptx.text.c_str()), ptx.text.size() + 1,
                     ptx.name.c_str(), 0U, nullptr, nullptr);
    cu().complete_link(state, &cubin, &bytes);
  } catch (const sdk::Error& error) {
    errors.resize(std::strlen(errors.c_str()));
    if (errors.empty() && error.code() != TENON_COMPILATION) throw;
    throw sdk::Error(TENON_COMPILATION, ptx.name + ": the driver for CUDA " + version_text(cu().version.get<int>()) +
                                            " refuses the PTX: " + (errors.empty() ? error.what() : errors));
  }
  return {.code = std::string(static_cast<const char*>(cubin), bytes)};
}

std::string assemble(const Context& context, const std::string& text, const sdk::Source& origin, tenon_stop stop) {
  const sdk::Source ptx{.language = TENON_LANGUAGE_PTX,
                        .text = text,
                        .name = origin.name,
                        .optimization = origin.optimization,
                        .flags = origin.flags,
                        .max_registers = origin.max_registers};
  Device& device = context.device;
  const std::string toolchain =
      "cuda assembler 1 " + driver_identity() + ' ' + device.info().driver + ' ' + device.info().architecture;
  const auto produce = [&] {
    return device.errands.run(stop, "compiling " + ptx.name,
                              [primary = context.get(), ptx] { return run_assembler(primary, ptx); });
  };
  return device.host.cached(toolchain, ptx, stop, produce).code;
}

sdk::Artifact compile_cuda(Device& device, sdk::Source source, tenon_stop stop) {
  const Nvrtc nvrtc(device.host.text_setting("nvrtc"), cu().version.get<int>());
  // A plain name needs no instantiation, and the host reports a misspelled one better.
  std::erase_if(source.entries,
                [](const std::string& entry) { return entry.find_first_of("<:(") == std::string::npos; });
  const auto produce = [&] {
    auto includes = sdk::possible_includes(source);
    // NVRTC stops at its next check once this is gone.
    const auto wanted = std::make_shared<bool>();
    sdk::Artifact artifact =
        device.errands.run(stop, "compiling " + source.name,
                           [nvrtc, source, architecture = device.architecture, interest = std::weak_ptr(wanted)] {
                             return nvrtc.compile(source, architecture, interest);
                           });
    sdk::set_dependencies(artifact, source, std::move(includes));
    return artifact;
  };
  return device.host.cached("cuda nvrtc 2 " + nvrtc.identity() + ' ' + device.info().architecture, source, stop,
                            produce);
}

bool is_elf(const std::string& code) { return code.starts_with("\177ELF"); }

/// The driver takes a cubin without its size, and would read past the end of a truncated one.
void check_cubin(const sdk::Source& source) {
  const std::string& cubin = source.text;
  const auto field = [&](std::size_t offset, std::size_t bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, &cubin[offset], bytes);
    return value;
  };
  const auto fits = [&](std::uint64_t start, std::uint64_t bytes) {
    return start <= cubin.size() && bytes <= cubin.size() - start;
  };
  // ELF64 ends in its tables of segments and sections: an offset, an entry size and a count describe each.
  if (!is_elf(cubin) || !fits(0, 64) || !fits(field(32, 8), field(54, 2) * field(56, 2)) ||
      !fits(field(40, 8), field(58, 2) * field(60, 2))) {
    throw sdk::Error(TENON_COMPILATION, source.name + " is not a cubin, or is truncated");
  }
}

std::map<std::string, std::size_t> count_global_loads(const std::string& ptx) {
  constexpr std::string_view entry = ".entry ";
  std::map<std::string, std::size_t> counts;
  for (auto at = ptx.find(entry); at != std::string::npos;) {
    at += entry.size();
    std::size_t& count = counts[ptx.substr(at, ptx.find('(', at) - at)];
    const auto next = ptx.find(entry, at);
    const std::string_view body = std::string_view(ptx).substr(at, next - at);
    for (std::size_t load = 0; (load = body.find("ld.global", load + 1)) != std::string_view::npos;) ++count;
    at = next;
  }
  return counts;
}

std::array<std::uint64_t, 3> read_blocks(const std::string& ptx) {
  constexpr std::string_view start = TENON_PTX_BLOCKS;
  std::array<std::uint64_t, 3> blocks{};
  if (ptx.starts_with(start)) std::istringstream(ptx.substr(start.size(), 64)) >> blocks[0] >> blocks[1] >> blocks[2];
  return blocks;
}

Compiled from_generated_ptx(const Context& context, sdk::Artifact artifact, const sdk::Source& origin,
                            tenon_stop stop) {
  const auto waiting = with_waits(artifact.code);
  artifact.code = assemble(context, with_reductions(waiting.value_or(artifact.code)), origin, stop);
  return {std::move(artifact), waiting.has_value()};
}

Compiled from_nvrtc(const Context& context, const sdk::Source& source, tenon_stop stop) {
  sdk::Artifact artifact = compile_cuda(context.device, source, stop);
  const std::string ptx = std::exchange(artifact.intermediate, {});
  if (!is_elf(artifact.code)) return from_generated_ptx(context, std::move(artifact), source, stop);
  // NVRTC's own cubin stays where the driver's assembler would miss options, or address shared memory more slowly.
  const bool assembles_alike =
      source.extra_flags.empty() && !source.has(TENON_COMPILE_DEBUG) && !ptx.contains(".shared");
  const auto waiting = assembles_alike ? with_waits(ptx) : std::nullopt;
  if (!waiting || !is_worth_reassembling(*waiting)) return {std::move(artifact)};
  try {
    artifact.code = assemble(context, with_reductions(*waiting), source, stop);
  } catch (const sdk::Error& error) {
    // A driver takes the cubins of a later minor version, but not its PTX.
    if (error.code() != TENON_COMPILATION) throw;
    return {std::move(artifact)};
  }
  return {std::move(artifact), true};
}

}  // namespace

Compiled compile_variant(const Context& context, const sdk::Source& intermediate, const sdk::Target& target,
                         tenon_stop stop) {
  sdk::Artifact artifact = context.device.host.compile(intermediate, target, stop);
  auto global_loads = count_global_loads(artifact.code);
  const auto blocks = read_blocks(artifact.code);
  Compiled compiled = from_generated_ptx(context, std::move(artifact), intermediate, stop);
  compiled.global_loads = std::move(global_loads);
  compiled.blocks = blocks;
  compiled.serves_as_spare = !compiled.intermediate.empty() || !target.kernel.empty();
  return compiled;
}

Compiled compile_to_cubin(const Context& context, const sdk::Source& source, tenon_stop stop) {
  switch (source.language) {
    case TENON_LANGUAGE_OPENCL_C:
      return compile_variant(context, source,
                             {.kind = TENON_TARGET_PTX, .architecture = context.device.info().architecture}, stop);
    case TENON_LANGUAGE_CUDA:
      return from_nvrtc(context, source, stop);
    case TENON_LANGUAGE_PTX:
      return {{.code = assemble(context, source.text, source, stop)}};
    case TENON_LANGUAGE_CUBIN:
      check_cubin(source);
      return {{.code = source.text}};
    default:
      throw sdk::Error(TENON_UNSUPPORTED,
                       "cuda cannot build " + source.name + ": it takes OpenCL C, CUDA C++, PTX and cubins");
  }
}

}  // namespace tenon::cuda
