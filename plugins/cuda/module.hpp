#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler.hpp"

namespace tenon::cuda {

/// A kernel's code.
struct Code {
  bool operator==(const Code&) const = default;

  CUfunction function = nullptr;
  /// See chaining.hpp for these two. A kernel without a twin has `function` here too.
  CUfunction releasing = nullptr;
  bool waits = false;
  /// Zeros where each group is a block.
  std::array<std::uint64_t, 3> blocks{};
};

/// Call it inside a Scope.
std::uint32_t attribute_of(CUfunction function, CUfunction_attribute name);

/// A loaded cubin.
class Module {
 public:
  using Symbols = std::optional<std::vector<std::string>>;

  /// Waits for a lull. `name` is for messages. Without `symbols` it asks the driver for the kernels.
  Module(const Context& context, const Compiled& compiled, const Symbols& symbols, const std::string& name,
         tenon_stop stop);
  Module(Module&&) = default;
  ~Module();

  [[nodiscard]] CUmodule get() const noexcept { return handle_.get(); }
  [[nodiscard]] const std::map<std::string, Code>& kernels() const noexcept { return kernels_; }
  [[nodiscard]] const Code& find(const std::string& symbol) const { return kernels_.at(symbol); }
  /// Grows the device's stacks in a lull, where the kernel's first launch would without one. False if they do not fit.
  [[nodiscard]] bool reserve_stack(const Code& code, tenon_stop stop) const;

 private:
  Primary& primary_;
  ModuleHandle handle_;
  std::map<std::string, Code> kernels_;
};

}  // namespace tenon::cuda
