// Tensor cores are declared, so that their use gets an error that names them.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}

template <class _Use, int _M, int _N, int _K, class _T, class _Layout = void>
struct fragment {
  static constexpr int num_elements = 1;
  float x[num_elements];
};

#define __TENON_REFUSED_MATRIX(name)                    \
  template <class... _Arguments>                        \
  __TENON_REFUSED("tensor cores (wmma::" #name ") run") \
  void name(_Arguments&&...);
__TENON_REFUSED_MATRIX(fill_fragment)
__TENON_REFUSED_MATRIX(load_matrix_sync)
__TENON_REFUSED_MATRIX(store_matrix_sync)
__TENON_REFUSED_MATRIX(mma_sync)

}  // namespace nvcuda::wmma
