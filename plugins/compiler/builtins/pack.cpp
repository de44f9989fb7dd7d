// A build step: `pack LIBCLC OWN OUTPUT` puts Tenon's built-ins over libclc's, and writes the shards.
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/ToolOutputFile.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <cstdint>
#include <vector>

#include "shards.hpp"

using namespace llvm;
using tenon::compiler::shard_count;

namespace {

std::unique_ptr<Module> read_module(const char* path, LLVMContext& context) {
  SMDiagnostic problem;
  auto module = parseIRFile(path, problem, context);
  if (!module) report_fatal_error(Twine(path) + ": " + problem.getMessage(), false);
  module->setTargetTriple("");
  while (!module->named_metadata_empty()) module->named_metadata_begin()->eraseFromParent();
  return module;
}

void write_shard(const Module& library, unsigned shard, raw_ostream& output) {
  ValueToValueMapTy copies;
  const auto module = CloneModule(library, copies, [&](const GlobalValue* value) {
    return value->isDiscardableIfUnused() || tenon::compiler::shard_of(value->getName()) == shard;
  });
  ModuleAnalysisManager no_analyses;
  GlobalDCEPass().run(*module, no_analyses);
  WriteBitcodeToFile(*module, output);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  LLVMContext context;
  const auto library = read_module(argv[1], context);
  if (Linker::linkModules(*library, read_module(argv[2], context), Linker::OverrideFromSrc)) return 1;
  for (GlobalValue& value : library->global_values()) {
    if (!value.hasLocalLinkage()) {
      value.setLinkage(GlobalValue::ExternalLinkage);
    } else if (isa<Function>(value)) {
      // Shards that hold the same helper leave one copy in a program, so that sine and cosine can share a call.
      value.setName("builtin." + value.getName().str());
      value.setLinkage(GlobalValue::LinkOnceODRLinkage);
    }
  }

  std::string shards;
  raw_string_ostream stream(shards);
  std::vector<std::uint32_t> offsets{0};
  for (unsigned shard = 0; shard < shard_count; ++shard) {
    write_shard(*library, shard, stream);
    offsets.push_back(shards.size());
  }
  ExitOnError()(writeToOutput(argv[3], [&](raw_ostream& output) {
    output.write(reinterpret_cast<const char*>(offsets.data()), offsets.size() * sizeof offsets[0]) << shards;
    return Error::success();
  }));
}
