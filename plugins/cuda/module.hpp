#pragma once

#include <string>

#include "context.hpp"

namespace tenon::cuda {

/// A loaded cubin.
class Module {
 public:
  /// `name` is for messages.
  Module(const Context& context, const std::string& cubin, const std::string& name);

  [[nodiscard]] CUmodule get() const noexcept { return handle_.get(); }
  [[nodiscard]] CUfunction function(const std::string& symbol) const;

 private:
  ModuleHandle handle_;
};

}  // namespace tenon::cuda
