#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "context.hpp"

namespace tenon::cuda {

class Kernel final : public sdk::Kernel {
 public:
  Kernel(const Context& context, CUmodule module, const sdk::Signature& its_signature, bool from_opencl_c);

  [[nodiscard]] std::uint64_t allow_large_local() const;

  const sdk::Signature& signature;
  const CUfunction function;
  /// Whether a tenon_ptx_grid follows its parameters.
  const bool takes_grid;

 private:
  const Context& context_;
};

/// Every language becomes a cubin first, so a warm start compiles nothing.
class Program final : public sdk::Program {
 public:
  Program(Context& context, const sdk::Source& source, tenon_stop stop);

  std::unique_ptr<sdk::Kernel> create_kernel(std::size_t index, tenon_stop stop) override;
  [[nodiscard]] sdk::Variable find_variable(const std::string& name) const;

 private:
  Context& context_;
  bool from_opencl_c_;
  ModuleHandle module_;
};

}  // namespace tenon::cuda
