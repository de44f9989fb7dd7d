#pragma once

#include <tenon/cuda/extension.h>

namespace tenon::cuda {

extern const tenon_cuda_primary_table primary_table;

}  // namespace tenon::cuda
