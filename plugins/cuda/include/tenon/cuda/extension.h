/* The cuda plugin's own extension: a device's primary context as a whole, other libraries' work included. C99.
 * It follows the rules at the top of abi.h. A tenon_native here is a CUstream or a CUevent. */
#ifndef TENON_CUDA_EXTENSION_H
#define TENON_CUDA_EXTENSION_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C. */
#include <tenon/sdk/abi.h>

typedef struct tenon_cuda_identity {
  uint64_t context_id; /* The driver's, unique in the process. */
  int32_t ordinal;
  uint32_t is_primary;
  int32_t least_priority; /* Of streams. A lower number is more urgent. */
  int32_t greatest_priority;
} tenon_cuda_identity;

/* What the driver does not report is zero. */
typedef struct tenon_cuda_resources {
  uint32_t multiprocessors;
  uint32_t min_partition_size;    /* The fewest multiprocessors that can be split off. */
  uint32_t coscheduled_alignment; /* Multiprocessors that are scheduled together. */
  uint32_t work_queues;           /* Streams that can run at once. It needs CUDA 13.1. */
} tenon_cuda_resources;

enum { TENON_CUDA_STREAM_NON_BLOCKING = 1 /* It does not synchronize with the legacy default stream. */ };

#define TENON_EXTENSION_CUDA_PRIMARY "cuda.primary_context"
typedef struct tenon_cuda_primary_table {
  uint32_t struct_size;
  tenon_error* (*identity)(tenon_device* device, tenon_cuda_identity* identity);
  tenon_error* (*resources)(tenon_device* device, tenon_cuda_resources* resources);

  /* The driver clamps `priority` to its range. */
  tenon_error* (*stream_create)(tenon_device* device, uint32_t flags, int32_t priority, tenon_native* stream);
  tenon_error* (*event_create)(tenon_device* device, tenon_native* event);
  /* These two take the CUcontext in place of the device, so they also work once the backend is closed. */
  void (*stream_destroy)(tenon_native context, tenon_native stream);
  void (*event_destroy)(tenon_native context, tenon_native event);

  /* These three invalidate any stream capture in the context. The first two need CUDA 12.5, and do not block. */
  tenon_error* (*record)(tenon_device* device, tenon_native event);
  tenon_error* (*wait)(tenon_device* device, tenon_native event);
  tenon_error* (*synchronize)(tenon_device* device);
} tenon_cuda_primary_table;
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
