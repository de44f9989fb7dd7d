// Builds programs with the driver's compiler.
#pragma once

#include <string>
#include <tenon/sdk/source.hpp>

#include "context.hpp"

namespace tenon::opencl {

/// Owns all that it uses besides the device, so it can outlive a caller that has given up.
class Compiler {
 public:
  /// `salt` stands for the content of the included files, which some drivers' own caches ignore.
  Compiler(const Context& context, sdk::Source source, const std::string& salt);

  /// Builds the source, followed by `appendix`. Throws TENON_COMPILATION with the driver's diagnostics, and else
  /// leaves them in `log`.
  [[nodiscard]] ProgramHandle build(const std::string& appendix, std::string& log) const;
  [[nodiscard]] std::string binary_of(cl_program program) const;

  [[nodiscard]] cl_context context() const noexcept { return context_.get(); }
  [[nodiscard]] cl_device_id device() const noexcept { return device_; }
  [[nodiscard]] bool has_text() const noexcept { return source_.language == TENON_LANGUAGE_OPENCL_C; }

 private:
  ProgramHandle build_with(const std::string& option, const std::string& appendix, std::string& log) const;

  ContextHandle context_;
  cl_device_id device_;
  sdk::Source source_;
  std::string preamble_;
  std::string options_;
};

/// Loads what Compiler::binary_of gave. Null if the driver no longer takes it.
ProgramHandle load_binary(const Context& context, const std::string& binary);

}  // namespace tenon::opencl
