#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/Support/MemoryBufferRef.h>
#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

#include "frontend/files.hpp"

namespace clang {
class FrontendAction;
}

namespace tenon::compiler {

/// Runs the action as `clang -cc1` would with these options, and returns the number of errors.
unsigned run_clang(clang::FrontendAction& action, const std::vector<std::string>& options, llvm::MemoryBufferRef input,
                   const llvm::IntrusiveRefCntPtr<SourceFiles>& files, llvm::raw_string_ostream& log);

}  // namespace tenon::compiler
