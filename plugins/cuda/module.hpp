#pragma once

#include <string>

#include "compiler.hpp"

namespace tenon::cuda {

/// A kernel's code.
struct Code {
  bool operator==(const Code&) const = default;

  CUfunction function = nullptr;
  /// See chaining.hpp for these two. A kernel without a twin has `function` here too.
  CUfunction releasing = nullptr;
  bool waits = false;
};

/// A loaded cubin.
class Module {
 public:
  /// `name` is for messages.
  Module(const Context& context, const Compiled& compiled, const std::string& name);

  [[nodiscard]] CUmodule get() const noexcept { return handle_.get(); }
  [[nodiscard]] Code find(const std::string& symbol) const;

 private:
  ModuleHandle handle_;
  bool waits_;
};

}  // namespace tenon::cuda
