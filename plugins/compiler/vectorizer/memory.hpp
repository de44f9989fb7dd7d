#pragma once

#include "vectorizer/access_groups.hpp"
#include "vectorizer/values.hpp"

namespace tenon::compiler {

/// Emits a load or a store with the rest of its group. With `small_objects`, every object is under 2 GiB.
void emit_access(Values& values, llvm::Instruction& access, const AccessGroup& group, const Mask& mask,
                 bool small_objects);

}  // namespace tenon::compiler
