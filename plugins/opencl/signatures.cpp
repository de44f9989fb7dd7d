#include "signatures.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <sstream>
#include <string>

namespace tenon::opencl {
namespace {

struct Type {
  tenon_scalar scalar = TENON_SCALAR_UNKNOWN;
  std::uint32_t lanes = 1;
  std::uint32_t size = 0;
  std::uint32_t alignment = 0;
};

using Types = std::map<std::string, Type>;

const Types& built_in_types() {
  static const Types types = [] {
    const std::tuple<std::string, tenon_scalar, std::uint32_t> scalars[] = {
        {"char", TENON_SCALAR_I8, 1},    {"uchar", TENON_SCALAR_U8, 1},  {"short", TENON_SCALAR_I16, 2},
        {"ushort", TENON_SCALAR_U16, 2}, {"int", TENON_SCALAR_I32, 4},   {"uint", TENON_SCALAR_U32, 4},
        {"long", TENON_SCALAR_I64, 8},   {"ulong", TENON_SCALAR_U64, 8}, {"half", TENON_SCALAR_F16, 2},
        {"float", TENON_SCALAR_F32, 4},  {"double", TENON_SCALAR_F64, 8}};
    Types all;
    for (const auto& [name, scalar, size] : scalars) {
      for (const std::uint32_t lanes : {1, 2, 3, 4, 8, 16}) {
        const std::uint32_t bytes = size * (lanes == 3 ? 4 : lanes);
        all[lanes == 1 ? name : name + std::to_string(lanes)] = {scalar, lanes, bytes, bytes};
      }
    }
    return all;
  }();
  return types;
}

/// A kernel that writes one Type for each name.
std::string make_probe(const std::set<std::string>& names) {
  std::ostringstream text;
  text << "#pragma clang diagnostic ignored \"-Weverything\"\n";
  for (const char* extension : {"cl_khr_fp16", "cl_khr_fp64"}) {
    text << "#ifdef " << extension << "\n#pragma OPENCL EXTENSION " << extension << " : enable\n#endif\n";
  }
  text << "__kernel void __tenon_probe(__global uint4* __types) {\n";
  for (const std::string& name : names) {
    text << "*__types = (uint4)(" << TENON_SCALAR_STRUCT << ", 1, sizeof(" << name << "), __alignof__(" << name
         << "));\n";
    for (const auto& [candidate, type] : built_in_types()) {
      const bool is_half = type.scalar == TENON_SCALAR_F16 && type.lanes > 1;
      text << (is_half                           ? "#ifdef cl_khr_fp16"
               : type.scalar == TENON_SCALAR_F64 ? "#ifdef cl_khr_fp64"
                                                 : "#if 1")
           << "\nif (__builtin_types_compatible_p(" << name << ", " << candidate << ")) (*__types).lo = (uint2)("
           << type.scalar << ", " << type.lanes << ");\n#endif\n";
    }
    text << "++__types;\n";
  }
  text << "}\n";
  return text.str();
}

/// Adds the named types to `types`, unless the probe does not compile, as with an incomplete struct.
bool probe(const Compiler& compiler, const std::set<std::string>& names, Types& types) {
  if (names.empty() || !compiler.has_text()) return true;
  ProgramHandle program;
  try {
    std::string log;
    program = compiler.build(make_probe(names), log);
  } catch (const sdk::Error& error) {
    if (error.code() != TENON_COMPILATION) throw;
    return false;
  }
  std::vector<Type> answers(names.size());
  const std::size_t bytes = answers.size() * sizeof(Type);
  const MemoryHandle buffer(cl().create_buffer(compiler.context(), CL_MEM_READ_WRITE, bytes, nullptr));
  const KernelHandle kernel(cl().create_kernel(program.get(), "__tenon_probe"));
  const QueueHandle queue(cl().create_queue(compiler.context(), compiler.device(), 0));
  const tenon_memory argument = sdk::to_native(buffer.get());
  const std::size_t one = 1;
  cl().set_argument(kernel.get(), 0, sizeof argument, &argument);
  cl().launch(queue.get(), kernel.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr);
  cl().read(queue.get(), buffer.get(), CL_TRUE, 0, bytes, answers.data(), 0, nullptr, nullptr);
  auto answer = answers.begin();
  for (const std::string& name : names) types[name] = *answer++;
  return true;
}

struct Argument {
  sdk::Parameter parameter;
  /// The type of the value, or of what it points to. Empty if there is none to look up.
  std::string element;
  bool opaque = false;
};

/// PoCL's macros put a prefix on every name that is also a built-in function's, such as `length` or `step`.
std::string as_in_source(const std::string& name) {
  constexpr std::string_view prefix = "_cl_";
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

Argument read_argument(cl_kernel kernel, cl_uint index) {
  const auto space = query<cl_uint>(cl().argument_info, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const auto qualifiers = query<cl_bitfield>(cl().argument_info, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  const auto type = query<std::string>(cl().argument_info, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  Argument argument{
      .parameter = {.name = as_in_source(query<std::string>(cl().argument_info, kernel, index, CL_KERNEL_ARG_NAME)),
                    .type_name = type}};
  argument.opaque = type == "sampler_t" || query<cl_uint>(cl().argument_info, kernel, index,
                                                          CL_KERNEL_ARG_ACCESS_QUALIFIER) != CL_KERNEL_ARG_ACCESS_NONE;
  if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    argument.element = type;
    return argument;
  }
  argument.parameter.kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? TENON_PARAMETER_LOCAL : TENON_PARAMETER_BUFFER;
  if (space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0) {
    argument.parameter.flags = TENON_PARAMETER_READ_ONLY;
    argument.parameter.type_name = "const " + type;
  }
  if (type.ends_with('*') && type != "void*") argument.element = type.substr(0, type.size() - 1);
  return argument;
}

struct Declaration {
  sdk::Signature signature;
  std::vector<Argument> arguments;
};

Declaration read_declaration(cl_program program, cl_device_id device, const std::string& name) {
  Declaration declaration{.signature = {.name = as_in_source(name), .symbol = name}};
  const KernelHandle kernel(cl().create_kernel(program, name.c_str()));
  std::ranges::copy(
      query<std::array<std::size_t, 3>>(cl().group_info, kernel.get(), device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
      declaration.signature.required_local.begin());
  try {
    const auto count = query<cl_uint>(cl().kernel_info, kernel.get(), CL_KERNEL_NUM_ARGS);
    for (cl_uint index = 0; index < count; ++index) declaration.arguments.push_back(read_argument(kernel.get(), index));
  } catch (const sdk::Error& error) {
    if (error.code() != TENON_UNSUPPORTED) throw;
    declaration.signature.refusal = undescribed;
  }
  return declaration;
}

sdk::Signature lay_out(Declaration declaration, const Types& types) {
  sdk::Signature& signature = declaration.signature;
  const auto refuse = [&](const std::string& reason) {
    return sdk::Signature{.name = signature.name, .symbol = signature.symbol, .refusal = reason};
  };
  for (auto& [parameter, element, opaque] : declaration.arguments) {
    const auto found = types.find(element);
    const Type type = found == types.end() ? Type() : found->second;
    const bool by_value = parameter.kind == TENON_PARAMETER_VALUE;
    const std::string subject = "parameter '" + parameter.name + "' is '" + parameter.type_name + "', ";
    if (opaque) return refuse(subject + "and images, samplers and pipes are not supported");
    if (by_value && type.size == 0) return refuse(subject + "whose size the OpenCL driver does not tell");
    parameter.scalar = type.scalar;
    parameter.lanes = type.lanes;
    parameter.element_size = type.size;
    parameter.element_alignment = type.alignment;
    signature.append(parameter, by_value ? type.size : sizeof(tenon_memory),
                     by_value ? type.alignment : alignof(tenon_memory));
  }
  return std::move(signature);
}

}  // namespace

std::vector<sdk::Signature> read_signatures(const Compiler& compiler, cl_program program) {
  Types types = built_in_types();
  std::vector<Declaration> declarations;
  std::set<std::string> unknown;
  for (const std::string& name : split(query<std::string>(cl().program_info, program, CL_PROGRAM_KERNEL_NAMES), ';')) {
    for (const Argument& argument :
         declarations.emplace_back(read_declaration(program, compiler.device(), name)).arguments) {
      if (!argument.opaque && !argument.element.empty() && !types.contains(argument.element))
        unknown.insert(argument.element);
    }
  }
  if (!probe(compiler, unknown, types) && unknown.size() > 1) {
    for (const std::string& name : unknown) probe(compiler, {name}, types);
  }
  std::vector<sdk::Signature> signatures;
  signatures.reserve(declarations.size());
  for (Declaration& declaration : declarations) signatures.push_back(lay_out(std::move(declaration), types));
  return signatures;
}

}  // namespace tenon::opencl
