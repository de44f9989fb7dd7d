#include "engine.hpp"

#include <algorithm>
#include <cstring>
#include <random>
#include <tenon/sdk/includes.hpp>

#include "compiler.hpp"
#include "signatures.hpp"

namespace tenon::opencl {
namespace {

std::string describe_toolchain(const Device& device) {
  return std::string("opencl 1\n") + query<std::string>(cl().platform_info, device.platform, CL_PLATFORM_VERSION) +
         '\n' + device.info().driver + '\n' + device.info().name + '\n' +
         device.property<std::string>(CL_DEVICE_VERSION) + '\n' + device.property<std::string>(CL_DEVICE_EXTENSIONS);
}

std::string make_salt(const std::optional<std::vector<sdk::Dependency>>& includes) {
  if (!includes) return std::to_string(std::random_device()());
  std::string all;
  for (const sdk::Dependency& file : *includes) all += file.path + '\0' + file.content + '\0';
  return std::to_string(std::hash<std::string>()(all));
}

/// A constant size takes no call, and a wide load of what was just stored in narrow pieces would stall.
bool is_same_value(const std::byte* one, const std::byte* other, std::size_t bytes) {
  if (bytes == 8) return std::memcmp(one, other, 8) == 0;
  if (bytes == 4) return std::memcmp(one, other, 4) == 0;
  return std::memcmp(one, other, bytes) == 0;
}

/// Asks the compiler worker, where it is installed, about the kernels that the driver has not described.
void complete_signatures(std::vector<sdk::Signature>& kernels, const sdk::Host& host, const sdk::Source& source,
                         tenon_stop stop) try {
  if (source.language != TENON_LANGUAGE_OPENCL_C ||
      !std::ranges::contains(kernels, undescribed, &sdk::Signature::refusal))
    return;
  for (const sdk::Signature& known : host.compile(source, {}, stop).kernels) {
    const auto found = std::ranges::find(kernels, known.name, &sdk::Signature::name);
    if (found != kernels.end() && found->refusal == undescribed) *found = known;
  }
} catch (const sdk::Error& error) {
  if (error.code() != TENON_UNAVAILABLE && error.code() != TENON_COMPILATION) throw;
}

}  // namespace

Program::Program(Context& context, const sdk::Source& source, tenon_stop stop) : context_(context) {
  const Device& device = context.device;
  if (!device.takes(source.language)) {
    throw sdk::Error(TENON_UNSUPPORTED, std::string(device.info().name) + " cannot build " + source.name +
                                            ": OpenCL drivers take OpenCL C, and some take SPIR-V");
  }
  sdk::Source keyed = source;
  keyed.entries.clear();
  sdk::Artifact artifact =
      device.host.cached(describe_toolchain(device), keyed, stop, [&] { return compile(source, stop); });
  if (!handle_) handle_ = load_binary(context, artifact.code);
  if (!handle_) artifact = compile(source, stop);
  kernels = std::move(artifact.kernels);
  complete_signatures(kernels, device.host, source, stop);
  log = std::move(artifact.log);
}

sdk::Artifact Program::compile(sdk::Source source, tenon_stop stop) {
  auto includes = sdk::possible_includes(source);
  if (includes && includes->empty()) source.include_paths.clear();
  auto [program, artifact] = context_.device.errands.run(stop, "compiling " + source.name,
                                                         [compiler = Compiler(context_, source, make_salt(includes))] {
                                                           sdk::Artifact made;
                                                           ProgramHandle built = compiler.build({}, made.log);
                                                           made.kernels = read_signatures(compiler, built.get());
                                                           made.code = compiler.binary_of(built.get());
                                                           return std::pair(std::move(built), std::move(made));
                                                         });
  handle_ = std::move(program);
  sdk::set_dependencies(artifact, source, std::move(includes));
  return std::move(artifact);
}

std::unique_ptr<sdk::Kernel> Program::create_kernel(std::size_t index, tenon_stop /*stop*/) {
  return std::make_unique<Kernel>(context_, handle_.get(), kernels.at(index));
}

Kernel::Kernel(const Context& context, cl_program program, const sdk::Signature& signature)
    : turns(Turns::of(context.device, signature.symbol)),
      context_(context),
      signature_(signature),
      own_(program, signature),
      shared_(program, signature) {
  const auto property = [&](cl_kernel_work_group_info name) {
    return query<std::uint64_t>(cl().group_info, own_.handle.get(), context.device.id, name);
  };
  info.max_group_size = static_cast<std::uint32_t>(property(CL_KERNEL_WORK_GROUP_SIZE));
  info.group_multiple = static_cast<std::uint32_t>(property(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE));
  info.local_bytes = property(CL_KERNEL_LOCAL_MEM_SIZE);
  info.private_bytes = property(CL_KERNEL_PRIVATE_MEM_SIZE);
  const std::uint64_t limit = context.device.info().local_memory_bytes;
  info.max_launch_local_bytes = limit - std::min(limit, info.local_bytes);
}

cl_kernel Kernel::bind(Instance& instance, const void* arguments) const {
  cl_kernel kernel = instance.handle.get();
  const std::uint64_t releases = context_.releases();
  const bool reusable = std::exchange(instance.set_at, std::nullopt) == releases;
  cl_uint next = 0;
  for (const sdk::Parameter& parameter : signature_.parameters) {
    const cl_uint index = next++;
    const std::byte* slot = static_cast<const std::byte*>(arguments) + parameter.offset;
    if (reusable && is_same_value(slot, &instance.arguments[parameter.offset], parameter.size)) continue;
    std::memcpy(&instance.arguments[parameter.offset], slot, parameter.size);
    if (parameter.kind == TENON_PARAMETER_LOCAL) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, slot, sizeof bytes);
      cl().set_argument(kernel, index, std::max<std::uint64_t>(bytes, 1), nullptr);
    } else {
      cl().set_argument(kernel, index, parameter.size, slot);
    }
  }
  instance.set_at = releases;
  return kernel;
}

}  // namespace tenon::opencl
