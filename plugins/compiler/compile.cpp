// Source flows one way: the front end, the built-ins, one flat function per kernel, then the target's own pipeline.
#include "compile.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <tenon/protocol/wire.hpp>

#include "common/builtins.hpp"
#include "common/flatten.hpp"
#include "common/program.hpp"
#include "frontend/frontend.hpp"
#include "host/pipeline.hpp"
#include "ptx/pipeline.hpp"

namespace tenon::compiler {
namespace {

std::string save_intermediate(const Program& program) {
  sdk::Artifact saved{.kernels = program.artifact.kernels};
  llvm::raw_string_ostream bitcode(saved.code);
  llvm::WriteBitcodeToFile(*program.module, bitcode);
  return protocol::encode(saved);
}

Program load_intermediate(llvm::LLVMContext& context, const std::string& bytes) {
  auto saved = protocol::decode<sdk::Artifact>(bytes);
  auto module = llvm::parseBitcodeFile({saved.code, "intermediate"}, context);
  if (!module) throw sdk::Error(TENON_INVALID_ARGUMENT, llvm::toString(module.takeError()));
  return {.module = std::move(*module), .artifact = {.kernels = std::move(saved.kernels)}};
}

const sdk::Signature* requested_kernel(const std::vector<sdk::Signature>& kernels, const std::string& name) {
  if (name.empty()) return kernels.size() == 1 ? kernels.data() : nullptr;
  const auto found = std::ranges::find(kernels, name, &sdk::Signature::name);
  return found == kernels.end() ? nullptr : &*found;
}

}  // namespace

sdk::Artifact compile(const sdk::Source& source, const sdk::Target& target) {
  llvm::LLVMContext context;
  Program program;
  if (source.language == TENON_LANGUAGE_INTERMEDIATE) {
    program = load_intermediate(context, source.text);
  } else {
    program = run_frontend(context, source, target);
    if (target.kind == TENON_TARGET_SIGNATURES) return std::move(program.artifact);
    link_builtins(*program.module, target.kind);
    flatten(program, source, target.kind);
    if (target.kind == TENON_TARGET_HOST) {
      program.artifact.intermediate = save_intermediate(program);
      program.artifact.variables = host::generate_variables(program, target);
    } else if (llvm::none_of(program.module->globals(), is_program_variable)) {
      // Each variant of PTX is a module of its own, so variants could not share variables.
      program.artifact.intermediate = save_intermediate(program);
    }
  }

  if (target.kind == TENON_TARGET_PTX) {
    program.artifact.code = ptx::generate(program, source, target);
  } else if (const auto* kernel = requested_kernel(program.artifact.kernels, target.kernel);
             kernel != nullptr && kernel->refusal.empty()) {
    program.artifact.code = host::generate(program, *kernel, source, target);
  }
  return std::move(program.artifact);
}

}  // namespace tenon::compiler
