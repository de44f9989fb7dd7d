/* The coprocessor's own extension, for applications. */
#ifndef COPROCESSOR_COUNTERS_H
#define COPROCESSOR_COUNTERS_H

#include <tenon/sdk/abi.h>

#define COPROCESSOR_EXTENSION_COUNTERS "coprocessor.counters"
struct coprocessor_counters_table { /* NOLINT(readability-identifier-naming): this header is C. */
  uint32_t struct_size;
  /* Those that have run since the backend was opened. */
  uint64_t (*work_items)(tenon_device* device);
};

#endif
