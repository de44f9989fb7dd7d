// How running code reports to its tenon_host_status.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <string>

namespace tenon::compiler::host {

llvm::Value* load_status_field(llvm::IRBuilder<>& builder, llvm::Value* status, llvm::Type* type, std::size_t offset);

/// Calls `fail`. Users' text must go in the arguments, not in the format.
void report_failure(llvm::IRBuilder<>& builder, llvm::Value* status, const std::string& format,
                    llvm::ArrayRef<llvm::Value*> arguments);

/// Asks whether the launch has timed out or is cancelled.
llvm::Value* should_stop(llvm::IRBuilder<>& builder, llvm::Value* status);
llvm::Value* has_failed(llvm::IRBuilder<>& builder, llvm::Value* status);

/// In a kernel, before it is wrapped: ends the work-item, with the text at `place`, the work-item's id and a reason.
/// The builder's block gets its terminator.
void fail_work_item(llvm::IRBuilder<>& builder, llvm::Value* place, const std::string& format,
                    llvm::ArrayRef<llvm::Value*> arguments);

/// In a kernel, before it is wrapped: the status that it will be given.
llvm::Value* status_in_kernel(llvm::IRBuilder<>& builder);

}  // namespace tenon::compiler::host
