// LLVM's own passes and code generators. With TENON_COMPILER_DUMP=FOLDER, each leaves its input there.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Module.h>

#include <memory>
#include <string>

namespace llvm {
class TargetMachine;
}

namespace tenon::compiler {

/// Runs a pipeline in the syntax of `opt -passes`, with the cost model of the machine if there is one. "scalarize" is
/// the scalarizer, with loads and stores.
void run_passes(llvm::Module& module, const llvm::Twine& pipeline, llvm::TargetMachine* machine = nullptr);

std::unique_ptr<llvm::TargetMachine> make_machine(const std::string& triple, llvm::StringRef processor,
                                                  llvm::StringRef features, unsigned optimization);

/// Of instructions. LLVM's scheduler saves registers by finishing one chain of them before it starts the next.
enum class Order : std::uint8_t { scheduled, kept };

/// An object file, or PTX.
std::string emit_code(llvm::Module& module, llvm::TargetMachine& machine, Order order = Order::scheduled);

}  // namespace tenon::compiler
