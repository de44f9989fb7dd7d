// Compiled programs, their kernels, and what they tell about themselves.
#pragma once

#include <array>
#include <cstdint>
#include <stop_token>
#include <string>
#include <tenon/buffer.hpp>
#include <tenon/handle.hpp>
#include <tenon/source.hpp>
#include <tenon/types.hpp>
#include <vector>

namespace tenon {

class Context;

/// Of an `untyped` parameter only the size is known: it takes a value of that size, or a buffer if that is 8.
enum class ParameterKind { value, buffer, local, untyped };

struct Parameter {
  ParameterKind kind = ParameterKind::value;
  std::string name;       ///< Empty where unknown.
  std::string type_name;  ///< As declared: "const float*".
  ElementType type;       ///< The value's own, or the one that the pointer points to.
  bool read_only = false;
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
  std::array<std::uint32_t, 3> required_local{};  ///< Zeros where the kernel requires none.
};

struct KernelInfo {
  std::uint32_t max_group_size = 0;
  std::uint32_t group_multiple = 0;  ///< Group sizes that are a multiple of this run best.
  std::uint32_t registers = 0;       ///< Per work-item; 0 where unknown.
  std::uint64_t local_bytes = 0;     ///< The kernel's own local variables.
  std::uint64_t private_bytes = 0;
  std::uint64_t max_launch_local_bytes = 0;  ///< What a launch may add, as arguments or dynamic shared memory.
};

/// Runs in any context, and builds for each on first use. The members without a context describe the first build.
class TENON_API Kernel : public Handle<detail::KernelState> {
 public:
  [[nodiscard]] const std::string& name() const { return signature().name; }
  [[nodiscard]] const Signature& signature() const;
  [[nodiscard]] Signature signature(const Context& context, const std::stop_token& stop = {}) const;
  [[nodiscard]] KernelInfo info() const;
  [[nodiscard]] KernelInfo info(const Context& context, const std::stop_token& stop = {}) const;
  [[nodiscard]] Language language() const;
  /// The compiler's warnings.
  [[nodiscard]] const std::string& log() const;
  /// See Program::variable.
  [[nodiscard]] AnyBuffer variable(const std::string& name, const Context& context) const;
};

class TENON_API Program : public Handle<detail::ProgramState> {
 public:
  [[nodiscard]] std::vector<std::string> kernel_names() const;
  /// An empty name means the only kernel.
  [[nodiscard]] Kernel kernel(const std::string& name = {}, const std::stop_token& stop = {}) const;
  /// The bytes of a `__device__` or `__constant__` variable, which the program's kernels share in that context.
  [[nodiscard]] AnyBuffer variable(const std::string& name, const Context& context) const;
  [[nodiscard]] Language language() const;
  /// The compiler's warnings.
  [[nodiscard]] const std::string& log() const;
};

}  // namespace tenon
