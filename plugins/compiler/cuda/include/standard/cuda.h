// Kernels use nothing of the driver API but its version and the headers that it brings. NVRTC rejects the real one.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION CUDART_VERSION
