#include "queues/packing.hpp"

#include <cstring>

#include "base/handles.hpp"
#include "devices/context.hpp"
#include "memory/element_types.hpp"
#include "memory/region.hpp"

namespace tenon::detail {
namespace {

using Kind = ArgumentView::Kind;

/// One parameter of a launch, with its argument.
struct Slot {
  const Binding& kernel;
  std::size_t index;
  const sdk::Parameter& parameter;
  const ArgumentView& given;

  [[nodiscard]] ElementType type() const { return type_of_parameter(parameter); }

  template <class... Values>
  [[noreturn, gnu::cold, gnu::noinline]] void reject(std::format_string<const Values&...> format,
                                                     const Values&... values) const {
    const std::string name = parameter.name.empty() ? "" : " '" + parameter.name + "'";
    const std::string expected = parameter.kind == TENON_PARAMETER_UNTYPED
                                     ? std::format("takes {} bytes", parameter.size)
                                     : std::format("is '{}'", parameter.type_name);
    refuse("{}: argument {}{} {}, but {}", kernel.signature.name, index + 1, name, expected,
           std::vformat(format.get(), std::make_format_args(values...)));
  }

  [[noreturn, gnu::cold, gnu::noinline]] void reject_kind() const {
    const char* hint = parameter.kind == TENON_PARAMETER_LOCAL ? "; pass local_memory<T>(count)" : "";
    switch (given.kind) {
      case Kind::value:
        reject("it was given a value, {}{}", to_string(given.type), hint);
      case Kind::null:
        reject("it was given a null buffer{}", hint);
      case Kind::local:
        reject("it was given local memory");
      case Kind::unified:
        reject("it was given a unified buffer, which a graph cannot follow");
      case Kind::buffer:
        reject("it was given a buffer of {}{}", to_string(given.type), hint);
      default:
        reject("it was given host memory{}",
               takes_buffer() ? ", which only Engine::execute takes; pass a buffer" : hint);
    }
  }

  [[nodiscard]] bool takes_buffer() const {
    return parameter.kind == TENON_PARAMETER_BUFFER ||
           (parameter.kind == TENON_PARAMETER_UNTYPED && parameter.size == sizeof(tenon_memory));
  }

  void check_elements(const char* holder) const {
    if (given.type != type() && !serves(given.type, type())) reject_elements(holder);
  }

  [[noreturn, gnu::cold, gnu::noinline]] void reject_elements(const char* holder) const {
    if (parameter.scalar == TENON_SCALAR_STRUCT || parameter.lanes > 1) {
      reject("{} holds {}, and the kernel's elements have {} bytes", holder, to_string(given.type),
             parameter.element_size);
    }
    reject("{} holds {}", holder, to_string(given.type));
  }
};

void pack_value(const Slot& slot, std::byte* to) {
  const ArgumentView& given = slot.given;
  const ElementType wanted = slot.type();
  const bool typed = slot.parameter.kind == TENON_PARAMETER_VALUE;
  // A std::array is host memory to a pointer, and a value to a vector or a struct.
  const bool is_range = is_host_memory(given) && typed && !is_number(wanted);
  if ((given.kind != Kind::value && !is_range) || (!typed && slot.parameter.kind != TENON_PARAMETER_UNTYPED))
    slot.reject_kind();

  if (typed && is_number(wanted) && is_number(given.type) && given.type.scalar != wanted.scalar) {
    if (convert_number(given.type.scalar, given.data, wanted.scalar, to)) return;
    slot.reject("the {} {} does not fit it", to_string(given.type), number_text(given.type.scalar, given.data));
  }
  const ElementType held =
      is_range ? ElementType{given.type.scalar, static_cast<std::uint32_t>(given.bytes / given.type.size),
                             static_cast<std::uint32_t>(given.bytes)}
               : given.type;
  const bool lacks_padding =
      wanted.lanes == 3 && given.bytes * 4 == std::size_t{slot.parameter.size} * 3 && held.lanes == 3;
  const bool fits = lacks_padding ? serves({held.scalar}, wanted)
                                  : given.bytes == slot.parameter.size && (!typed || serves(held, wanted));
  if (!fits) {
    slot.reject("it was given {}: {} bytes for {}", to_string(held), given.bytes, slot.parameter.size);
  }
  std::memcpy(to, given.data, given.bytes);
}

/// Returns the buffer's size.
[[gnu::always_inline]] inline std::uint64_t pack_buffer(const Slot& slot, const ContextState& context,
                                                        std::uint64_t lanes, std::byte* to) {
  const auto& buffer = *static_cast<const AnyBuffer*>(slot.given.data);
  if (!buffer) slot.reject("the buffer handle is empty; pass nullptr for no buffer");
  Region& region = state(buffer);
  if (region.context.get() != &context)
    slot.reject("the buffer belongs to another context, on {}", region.context->device.info.id);
  slot.check_elements("the buffer");
  if (region.access != Access::read_write && slot.parameter.kind == TENON_PARAMETER_BUFFER) {
    const bool writes = slot.kernel.may_write(slot.index);
    if (writes == (region.access == Access::read))
      slot.reject("kernels may only {} the buffer", writes ? "read" : "write");
  }
  const std::uint32_t alignment = slot.parameter.element_alignment;
  const std::uint64_t address = region.offset + (context.device.extensions.views == nullptr ? region.memory : 0);
  if (alignment != 0 && (address & (alignment - 1)) != 0 && region.bytes != 0) {
    slot.reject("the buffer starts at an address that is not a multiple of {} bytes", alignment);
  }
  region.use(lanes);
  const tenon_memory memory = region.handle();
  std::memcpy(to, &memory, sizeof memory);
  return region.bytes;
}

/// Returns the local memory that it takes.
std::uint64_t pack_local(const Slot& slot, std::byte* to) {
  slot.check_elements("the local memory");
  const std::uint64_t bytes = std::clamp<std::uint64_t>(slot.given.bytes, 1, std::uint64_t{1} << 48);
  std::memcpy(to, &bytes, sizeof bytes);
  return sdk::round_up(bytes, TENON_LOCAL_ALIGNMENT);
}

}  // namespace

Argument copy_as_value(const ArgumentView& argument) {
  const ElementType& type = argument.type;
  const auto size = static_cast<std::uint32_t>(argument.bytes);
  return Argument::value({type.scalar, type.lanes * (size / type.size), size}, argument.data);
}

void refuse_argument_count(const Binding& kernel, std::size_t count) {
  const auto& parameters = kernel.signature.parameters;
  Strings declared;
  for (const sdk::Parameter& parameter : parameters)
    declared.emplace_back(trim(parameter.type_name + " " + parameter.name));
  refuse("{}: it takes {} argument(s) ({}), but was given {}", kernel.signature.name, parameters.size(), join(declared),
         count);
}

void check_host_argument(const Binding& kernel, std::size_t index, const ArgumentView& argument) {
  const Slot slot{kernel, index, kernel.signature.parameters[index], argument};
  if (!slot.takes_buffer()) slot.reject_kind();
  slot.check_elements("the host memory");
}

tenon_launch pack(const Binding& kernel, const ContextState& context, std::uint64_t lanes, const LaunchOptions& options,
                  std::span<const ArgumentView> arguments, LaunchStorage& storage) {
  check_argument_count(kernel, arguments.size());
  std::memset(storage.arguments.data(), 0, kernel.signature.argument_bytes);
  std::uint64_t local_bytes = std::min<std::uint64_t>(options.shared_bytes, largest_size);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Slot slot{kernel, index, kernel.signature.parameters[index], arguments[index]};
    const ArgumentView& given = slot.given;
    std::byte* to = storage.arguments.data() + slot.parameter.offset;
    storage.buffer_bytes[index] = 0;
    if (given.kind == Kind::buffer && slot.takes_buffer()) {
      storage.buffer_bytes[index] = pack_buffer(slot, context, lanes, to);
    } else if (given.kind == Kind::value && slot.parameter.kind == TENON_PARAMETER_VALUE && given.type == slot.type() &&
               given.bytes == slot.parameter.size) {
      given.bytes == 4 ? std::memcpy(to, given.data, 4) : std::memcpy(to, given.data, given.bytes);
    } else if (given.kind == Kind::local && slot.parameter.kind == TENON_PARAMETER_LOCAL) {
      local_bytes += pack_local(slot, to);
    } else if (given.kind != Kind::null || !slot.takes_buffer()) {
      pack_value(slot, to);
    }
  }
  if (local_bytes > kernel.info.max_launch_local_bytes) {
    const DeviceInfo& device = context.device.info;
    const bool could_opt_in =
        device.large_local_memory_bytes > device.local_memory_bytes && !kernel.large_shared_memory;
    refuse("{}: the launch needs {} bytes of local memory, but {} can give this kernel {}{}", kernel.signature.name,
           local_bytes, device.id, kernel.info.max_launch_local_bytes,
           could_opt_in ? "; compile it with large_shared_memory for more" : "");
  }
  // Field by field, since GCC clears a struct of this size with an instruction that takes as long as all the checks.
  tenon_launch launch;
  launch.struct_size = sizeof launch;
  launch.kernel = kernel.native;
  set_grid(launch.grid, kernel, context.device.info, options);
  launch.arguments = storage.arguments.data();
  launch.buffer_bytes = storage.buffer_bytes.data();
  launch.local_bytes = local_bytes;
  launch.stop = {};
  return launch;
}

}  // namespace tenon::detail
