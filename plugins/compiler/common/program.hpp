#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <tenon/sdk/artifact.hpp>

namespace tenon::compiler {

/// Both languages compile as nvptx64, and keep its address spaces on every target.
enum AddressSpace : unsigned { generic_space = 0, global_space = 1, local_space = 3, constant_space = 4 };

/// The module flag of a program that was written in CUDA C++.
inline constexpr const char* cuda_flag = "tenon.cuda";

/// Whether kernels or the host can change it, and it lasts from launch to launch.
inline bool is_program_variable(const llvm::GlobalVariable& variable) {
  return (!variable.isConstant() || variable.isExternallyInitialized()) && !variable.isDeclaration() &&
         variable.getAddressSpace() != local_space && !variable.hasAppendingLinkage();
}

/// A source on its way to code.
struct Program {
  std::unique_ptr<llvm::Module> module;
  sdk::Artifact artifact;
};

}  // namespace tenon::compiler
