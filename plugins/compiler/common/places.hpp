#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>

#include <string>

namespace tenon::compiler {

inline constexpr const char* builtin_folder = "/<tenon>/include";
inline constexpr const char* header_folder = "/<tenon>/headers";

/// "file:line" of the user's own code that an instruction came from, while the module has its line tables.
inline std::string place_of(const llvm::Instruction& instruction) {
  const llvm::DILocation* place = instruction.getDebugLoc();
  if (place == nullptr) return "an unknown line";
  while (place->getInlinedAt() != nullptr && place->getFilename().starts_with(builtin_folder))
    place = place->getInlinedAt();
  return (place->getFilename() + ":" + llvm::Twine(place->getLine())).str();
}

}  // namespace tenon::compiler
