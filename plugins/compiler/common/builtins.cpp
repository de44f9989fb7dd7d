#include "common/builtins.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>

#include <array>
#include <cstring>
#include <set>
#include <tenon/sdk/error.hpp>

#include "builtins/shards.hpp"
#include "common/editing.hpp"
#include "common/embedded.hpp"
#include "common/primitives.hpp"

namespace tenon::compiler {
using namespace llvm;

namespace {

void link_shard(Module& module, unsigned shard) {
  const std::string_view packed = embedded_libraries().front().content;
  std::array<std::uint32_t, shard_count + 1> offsets{};
  std::memcpy(offsets.data(), packed.data(), sizeof offsets);
  const std::string_view bitcode = packed.substr(sizeof offsets + offsets[shard], offsets[shard + 1] - offsets[shard]);
  auto library = cantFail(getLazyBitcodeModule({bitcode, "built-ins"}, module.getContext()));
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded)) {
    throw sdk::Error(TENON_INTERNAL, "the built-in functions could not be linked");
  }
}

}  // namespace

void link_builtins(Module& module, tenon_target target) {
  for (StringSet<> sought;;) {
    std::set<unsigned> shards;
    for (const GlobalValue& value : module.global_values()) {
      if (!value.isDeclaration() || value.getName().starts_with("llvm.") || is_primitive(value)) continue;
      if (sought.insert(value.getName()).second) shards.insert(shard_of(value.getName()));
    }
    if (shards.empty()) break;
    for (const unsigned shard : shards) link_shard(module, shard);
  }

  if (Function* question = module.getFunction("__tenon_is_ptx")) {
    for (User* call : make_early_inc_range(question->users())) {
      replace(*cast<Instruction>(call), ConstantInt::get(call->getType(), target == TENON_TARGET_PTX ? 1 : 0));
    }
  }
}

}  // namespace tenon::compiler
