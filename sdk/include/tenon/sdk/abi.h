/* The Tenon plugin ABI: everything that crosses between the host and a backend. C99.
 *
 * Versions   A plugin loads in any host of the same major. A struct that starts with `struct_size` only grows, at its
 *            end; a reader treats the fields past that size as zero. Other structs never change.
 * Errors     A function that returns `tenon_error*` returns NULL for success. On failure it has done nothing and has
 *            left its outputs alone. No exception or longjmp crosses.
 * Pointers   An input is borrowed for the call, unless its comment gives a longer life. Whoever allocates frees.
 * Text       Strings are UTF-8, end in NUL, and are not NULL unless marked optional.
 * Lifetimes  The host destroys children before parents (kernel, program, fence, queue, memory, context, backend), and
 *            nothing that an unfinished command uses.
 * Threads    Any thread may call any function at any time, except that the host makes one call marked SUBMIT at a
 *            time on each queue.
 * Checks     The host has validated ranges, sizes and arguments, and never submits empty work.
 */
#ifndef TENON_SDK_ABI_H
#define TENON_SDK_ABI_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this header is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TENON_ABI_MAJOR 1
#define TENON_ABI_MINOR 0

#ifdef _WIN32
#define TENON_PLUGIN_EXPORT __declspec(dllexport)
#else
#define TENON_PLUGIN_EXPORT __attribute__((visibility("default")))
#endif

/* ---- Basics ------------------------------------------------------------------------------------------------------ */

typedef uint32_t tenon_code;
enum {
  TENON_OK = 0,
  TENON_INVALID_ARGUMENT = 1,
  TENON_COMPILATION = 2, /* The message holds the compiler's diagnostics, with file and line. */
  TENON_UNAVAILABLE = 3,
  TENON_UNSUPPORTED = 4,
  TENON_OUT_OF_MEMORY = 5,
  TENON_CANCELLED = 6,
  TENON_TIMED_OUT = 7,
  TENON_DEVICE_LOST = 8,
  TENON_CONFIGURATION = 9,
  TENON_INTERNAL = 10,
  TENON_KERNEL_FAULT = 11 /* A kernel failed an assertion or a check. The device works on. */
};

/* The receiver owns an error: it calls `release` once, or returns the error to its own caller. */
typedef struct tenon_error {
  uint32_t struct_size;
  tenon_code code;
  const char* message;
  void (*release)(struct tenon_error* self);
} tenon_error;

typedef struct tenon_bytes {
  const void* data;
  size_t size;
} tenon_bytes;

typedef struct tenon_strings {
  const char* const* items;
  size_t count;
} tenon_strings;

/* `poll` is cheap and thread-safe. It gives TENON_OK to go on, else TENON_CANCELLED or TENON_TIMED_OUT, which the
 * interrupted work reports. A NULL `poll` never stops. */
typedef struct tenon_stop {
  tenon_code (*poll)(void* user);
  void* user;
} tenon_stop;

#define TENON_FOREVER UINT64_MAX

/* The plugin defines these. */
typedef struct tenon_backend tenon_backend;
typedef struct tenon_device tenon_device;
typedef struct tenon_context tenon_context;
typedef struct tenon_queue tenon_queue;
typedef struct tenon_fence tenon_fence;
typedef struct tenon_program tenon_program;
typedef struct tenon_kernel tenon_kernel;
typedef struct tenon_graph tenon_graph;

/* Device memory, as the value that a kernel's buffer parameter receives. Zero is the null buffer. It is an address to
 * which the host may add an offset, unless the device has TENON_EXTENSION_VIEWS. */
typedef uint64_t tenon_memory;

/* ---- Source and compiled code ------------------------------------------------------------------------------------ */

typedef uint32_t tenon_language;
enum {
  TENON_LANGUAGE_OPENCL_C = 0,
  TENON_LANGUAGE_CUDA = 1,
  TENON_LANGUAGE_PTX = 2,
  TENON_LANGUAGE_CUBIN = 3,
  TENON_LANGUAGE_SPIRV = 4,
  TENON_LANGUAGE_NATIVE = 5,      /* A format of the backend's own. */
  TENON_LANGUAGE_INTERMEDIATE = 6 /* A tenon_artifact's `intermediate`, for the compiler service alone. */
};

enum {
  TENON_COMPILE_FAST_MATH = 1 << 0,
  TENON_COMPILE_DEBUG = 1 << 1,
  TENON_COMPILE_LINE_INFO = 1 << 2,
  TENON_COMPILE_WARNINGS_AS_ERRORS = 1 << 3,
  TENON_COMPILE_CHECKED = 1 << 4,     /* Check bounds and barriers. Only for devices with TENON_CAPABILITY_CHECKED. */
  TENON_COMPILE_ENTRIES_ONLY = 1 << 5 /* No kernel but the entries will be created, so the others may be left out. */
};

typedef struct tenon_header {
  const char* name;
  tenon_bytes content;
} tenon_header;

typedef struct tenon_source {
  uint32_t struct_size;
  tenon_language language;
  tenon_bytes text;            /* Without a byte order mark. Not NUL-terminated. */
  const char* name;            /* The file name that diagnostics show. */
  tenon_strings entries;       /* Kernel names or name expressions that the caller is about to ask for. May be empty. */
  tenon_strings defines;       /* NAME or NAME=VALUE. */
  tenon_strings include_paths; /* Absolute. A source file's own folder is the first. */
  tenon_strings extra_flags;
  const tenon_header* headers; /* In memory; found before any file. */
  size_t header_count;
  uint32_t optimization;  /* 0 to 3. */
  uint32_t flags;         /* TENON_COMPILE_ bits. */
  uint32_t max_registers; /* 0: no limit. */
} tenon_source;

typedef uint32_t tenon_parameter_kind;
enum {
  TENON_PARAMETER_VALUE = 0,  /* The slot holds the value. */
  TENON_PARAMETER_BUFFER = 1, /* The slot holds a tenon_memory. */
  TENON_PARAMETER_LOCAL = 2,  /* The slot holds a uint64_t: the bytes of local memory to provide. */
  TENON_PARAMETER_UNTYPED = 3 /* Only `size` is known: a value of that size, or a buffer if it is 8. */
};

typedef uint32_t tenon_scalar;
enum {
  TENON_SCALAR_UNKNOWN = 0, /* void, or a type that the toolchain does not describe. */
  TENON_SCALAR_STRUCT = 1,
  TENON_SCALAR_BOOL = 2,
  TENON_SCALAR_I8 = 3,
  TENON_SCALAR_U8 = 4,
  TENON_SCALAR_I16 = 5,
  TENON_SCALAR_U16 = 6,
  TENON_SCALAR_I32 = 7,
  TENON_SCALAR_U32 = 8,
  TENON_SCALAR_I64 = 9,
  TENON_SCALAR_U64 = 10,
  TENON_SCALAR_F16 = 11,
  TENON_SCALAR_BF16 = 12,
  TENON_SCALAR_F32 = 13,
  TENON_SCALAR_F64 = 14
};

enum { TENON_PARAMETER_READ_ONLY = 1 << 0 /* Points to const or __constant data. */ };

/* `scalar`, `lanes` and the element fields describe a value's own type, or the type that a pointer points to. */
typedef struct tenon_parameter {
  uint32_t struct_size;
  tenon_parameter_kind kind;
  const char* name;      /* Empty where unknown. */
  const char* type_name; /* For messages: "const float*". */
  tenon_scalar scalar;
  uint32_t lanes;             /* 1, or a vector's width. */
  uint32_t element_size;      /* With padding. 0 where unknown. */
  uint32_t element_alignment; /* 0 where unknown. */
  uint32_t flags;             /* TENON_PARAMETER_READ_ONLY. */
  uint32_t offset;            /* The slot in the argument block. */
  uint32_t size;
} tenon_parameter;

enum {
  /* The kernel cannot tell how its work-items are grouped, and the compiler service's code skips those past the
   * global size: any local size will do, whether or not it divides the global size. */
  TENON_KERNEL_UNGROUPED = 1 << 0
};

#define TENON_MAX_ARGUMENT_BYTES 4000

typedef struct tenon_signature {
  uint32_t struct_size;
  uint32_t flags;      /* TENON_KERNEL_ bits. */
  const char* name;    /* As users name it. */
  const char* symbol;  /* As the code names it. */
  const char* refusal; /* Empty, or why this kernel cannot be created though the rest of its program can. */
  const tenon_parameter* const* parameters;
  size_t parameter_count;
  uint32_t argument_bytes;    /* At most TENON_MAX_ARGUMENT_BYTES. */
  uint32_t required_local[3]; /* Zeros where the kernel requires no local size. */
} tenon_signature;

/* A path that a build looked at. The cache misses once the file differs, appears or disappears. */
typedef struct tenon_dependency {
  const char* path;
  tenon_bytes content; /* As the build read it. */
  uint32_t exists;
} tenon_dependency;

enum { TENON_ARTIFACT_UNCACHEABLE = 1 << 0 /* It may depend on something that `dependencies` does not list. */ };

/* The result of a build. The receiver owns it, and calls `release` once or passes it on. */
typedef struct tenon_artifact {
  uint32_t struct_size;
  uint32_t flags; /* TENON_ARTIFACT_ bits. */
  void (*release)(struct tenon_artifact* self);
  tenon_bytes code;
  tenon_bytes intermediate; /* From the compiler service: the source after its front end, for later variants. */
  const char* log;          /* Warnings. */
  const tenon_signature* const* kernels;
  size_t kernel_count;
  const tenon_dependency* dependencies; /* Read by the cache; a cache hit has none. */
  size_t dependency_count;
  tenon_bytes variables; /* For TENON_TARGET_HOST: a shared object that holds the program's variables, if any. */
} tenon_artifact;

/* ---- Launches ---------------------------------------------------------------------------------------------------- */

/* Unused dimensions have size 1 and offset 0. */
typedef struct tenon_grid {
  uint64_t global[3];
  uint64_t offset[3];
  uint32_t local[3];
  uint32_t dimensions;
} tenon_grid;

/* Each local-memory argument takes its size rounded up to this. */
#define TENON_LOCAL_ALIGNMENT 128

typedef struct tenon_launch {
  uint32_t struct_size;
  tenon_kernel* kernel;
  tenon_grid grid;              /* `local` divides `global`, or is all zeros for the plugin to choose. */
  const void* arguments;        /* The signature's `argument_bytes`, aligned to 128. */
  const uint64_t* buffer_bytes; /* By parameter: the size of the buffer passed, else 0. */
  uint64_t local_bytes;         /* The local-memory arguments, each rounded up, plus any dynamic shared memory. */
  tenon_stop stop;              /* Stays valid until the launch has finished. A device polls it where it can. */
} tenon_launch;

/* ---- Services of the host ---------------------------------------------------------------------------------------- */

typedef uint32_t tenon_target;
enum {
  TENON_TARGET_SIGNATURES = 0, /* No code: signatures, diagnostics and dependencies. */
  TENON_TARGET_HOST = 1,       /* One kernel, as a shared object that exports TENON_HOST_KERNEL_SYMBOL. */
  TENON_TARGET_PTX = 2         /* Each kernel takes a tenon_ptx_grid after its own parameters. */
};

enum {
  TENON_VARIANT_SCALAR = 1 << 0,   /* Do not vectorize. */
  TENON_VARIANT_SMALL = 1 << 1,    /* Promise: every buffer size, and offset + global, is below TENON_SMALL_LIMIT. */
  TENON_VARIANT_DISJOINT = 1 << 2, /* Promise: no two buffer arguments overlap. */
  TENON_VARIANT_WHOLE_GROUPS = 1 << 3, /* Promise: the local size divides the global size. */
  TENON_VARIANT_NO_OFFSET = 1 << 4,    /* Promise: the offset is zero. */
  TENON_VARIANT_ALIGNED = 1 << 5       /* Promise: every buffer starts at a multiple of TENON_VARIANT_ALIGNMENT. */
};

#define TENON_SMALL_LIMIT 0x7ff00000u
#define TENON_VARIANT_ALIGNMENT 16

/* A promise makes code faster and never changes its results; the caller checks it before each launch. */
typedef struct tenon_compile_request {
  uint32_t struct_size;
  tenon_target target;
  const tenon_source* source;
  const char*
      architecture; /* Host: "native" or an LLVM processor name. PTX: "sm_90", or the nearest older one known. */
  tenon_stop stop;
  const char* kernel; /* Empty: all for PTX, else the only one. Where that names none, the artifact has no code. */
  uint32_t variant;   /* TENON_VARIANT_ bits. */
  uint32_t local[3];  /* Promise, unless zeros. */
  uint64_t global[3]; /* Promise, unless zeros. */
  tenon_bytes arguments;
  tenon_bytes fixed; /* By parameter, one byte: nonzero promises the value that `arguments` holds. */
  /* Host: which of tenon_host_kernel::forms to make. It wraps around. PTX: the most groups that one block may run. Code
   * that uses this starts with TENON_PTX_BLOCKS and the numbers of blocks to launch in x, y and z. */
  uint32_t form;
} tenon_compile_request;

#define TENON_PTX_BLOCKS "// blocks:"

/* Where a launch lies in the whole grid, so that one with more groups than CUDA allows can be split. It follows the
 * argument block at the next multiple of 8 bytes. Local-memory arguments live in the dynamic shared memory. */
typedef struct tenon_ptx_grid {
  tenon_grid grid;
  uint64_t first_group[3];
} tenon_ptx_grid;

/* A thread's own copy of the start of a buffer that a kernel only updates, in ways whose order does not matter. Updates
 * within `bytes` go to `memory`, which the caller supplies as zeros, aligned to 8, and may grow between runs. */
#define TENON_HOST_TALLIES 4
typedef struct tenon_host_tally {
  void* memory;
  uint64_t bytes;  /* At most the buffer's size. */
  uint64_t missed; /* The code counts the updates that a larger copy would have made quicker. */
} tenon_host_tally;

/* What running code may ask of its caller. After `fail`, or once `should_stop` gives nonzero, the caller sets `failed`,
 * and `run` returns early. */
typedef struct tenon_host_status {
  uint32_t struct_size;
  uint32_t failed;
  void (*fail)(struct tenon_host_status* self, const char* printf_format, ...);
  uint32_t (*should_stop)(struct tenon_host_status* self); /* Checked code calls it now and then. */
  const uint64_t* buffer_bytes;                            /* These two as in tenon_launch, for checked code. */
  uint64_t local_bytes;
  tenon_host_tally* tallies; /* As many as the kernel has. */
} tenon_host_status;

/* The artifact's `variables` exports an array of these that ends in a NULL name. Before a kernel of that program runs,
 * its pointer of the same name is set to that array. */
#define TENON_HOST_VARIABLES_SYMBOL "tenon_variables"
typedef struct tenon_host_variable {
  const char* name;
  void* address;
  uint64_t bytes;
} tenon_host_variable;

#define TENON_HOST_KERNEL_SYMBOL "tenon_kernel_code"

/* Work-items run in tiles of `tile` along x, y and z. A thread needs `fixed_bytes` of scratch memory, plus `tile_bytes`
 * for each tile that a work-group touches, plus the launch's `local_bytes`; the sum is aligned to 128. */
typedef struct tenon_host_kernel {
  uint32_t struct_size;
  uint32_t cost; /* Instructions that one work-item runs at most, or 0 if it has a loop. */
  /* Runs the groups from `first` up to `end`, numbered in an order of its own. Call it in the default floating-point
   * mode. */
  void (*run)(const tenon_grid* grid, const void* arguments, void* scratch, uint64_t first, uint64_t end,
              tenon_host_status* status);
  uint32_t tile[3];
  uint32_t long_axis; /* The axis along which groups are best long. */
  uint64_t fixed_bytes;
  uint64_t tile_bytes;
  uint64_t local_bytes;   /* The kernel's own local variables: part of `fixed_bytes`. */
  uint64_t private_bytes; /* Per work-item. */
  uint32_t forms;  /* The forms of one request differ only in speed. The first is the likeliest to be quickest. */
  uint32_t bundle; /* So many groups run at once, and fewer take as long. */
  uint64_t rows;   /* Across `long_axis`, the size that groups best have. 0 if it hardly matters. */
  uint32_t tallies;
  uint32_t tallied[TENON_HOST_TALLIES]; /* Their parameters. */
  /* Moves what the tallies hold into the buffers, and leaves zeros. NULL without tallies. */
  void (*settle)(const void* arguments, tenon_host_tally* tallies);
} tenon_host_kernel;

typedef uint32_t tenon_log_level;
enum { TENON_LOG_DEBUG = 1, TENON_LOG_INFO = 2, TENON_LOG_WARN = 3, TENON_LOG_ERROR = 4 };

typedef tenon_error* (*tenon_producer)(void* user, tenon_artifact** artifact);

/* Valid from `backend_open` until `backend_close` returns. */
typedef struct tenon_host {
  uint32_t struct_size;
  void (*log)(const struct tenon_host* self, tenon_log_level level, const char* message);
  /* A setting that the manifest declares, already validated: "true" or "false", a decimal number (sizes in bytes), or
   * text. `index` walks a list. NULL past the end, or with no value and no default. It lives as long as the host. */
  const char* (*setting)(const struct tenon_host* self, const char* name, size_t index);
  /* The compiler service, through the cache. TENON_UNAVAILABLE where it is not installed. */
  tenon_error* (*compile)(const struct tenon_host* self, const tenon_compile_request* request,
                          tenon_artifact** artifact);
  /* The cache, for a plugin's own toolchain: calls `produce` on a miss. `toolchain` names all that the result depends
   * on besides the source and its dependencies. */
  tenon_error* (*cached)(const struct tenon_host* self, const char* toolchain, const tenon_source* source,
                         tenon_stop stop, tenon_producer produce, void* user, tenon_artifact** artifact);
} tenon_host;

/* ---- The device contract ----------------------------------------------------------------------------------------- */

typedef uint32_t tenon_device_type;
enum { TENON_DEVICE_CPU = 0, TENON_DEVICE_GPU = 1, TENON_DEVICE_ACCELERATOR = 2 };

enum {
  TENON_CAPABILITY_FP16 = 1 << 0,
  TENON_CAPABILITY_FP64 = 1 << 1,
  TENON_CAPABILITY_ATOMICS_64 = 1 << 2,
  TENON_CAPABILITY_SHARES_HOST_MEMORY = 1 << 3,
  TENON_CAPABILITY_CHECKED = 1 << 4
};

/* What the device does not report is zero or empty, never a guess. */
typedef struct tenon_device_info {
  uint32_t struct_size;
  tenon_device_type type;
  const char* name;
  const char* vendor;
  const char* driver;       /* Its name and version. */
  const char* architecture; /* Such as "sm_90". */
  tenon_strings extensions; /* Of the kernel language, such as "cl_khr_fp64". */
  uint8_t uuid[16];
  uint32_t languages;    /* 1 << tenon_language, for each that `program_build` takes. */
  uint32_t capabilities; /* TENON_CAPABILITY_ bits. */
  uint32_t compute_units;
  uint32_t clock_mhz;
  uint32_t warp_width;
  uint32_t max_group_size;
  uint32_t max_local[3];
  uint64_t memory_bytes;
  uint64_t max_allocation_bytes;
  uint64_t local_memory_bytes; /* Per group, without opting into more. */
} tenon_device_info;

typedef struct tenon_device_table {
  uint32_t struct_size;
  /* Starts the driver. A driver that is absent or has no device is TENON_UNAVAILABLE, with the reason and the remedy;
   * any other code tells of a driver that is present and failing. One process may open a backend several times. */
  tenon_error* (*backend_open)(const tenon_host* host, tenon_backend** backend);
  void (*backend_close)(tenon_backend* backend);
  /* NULL past the last. The order is stable between runs. Devices and their info live as long as the backend. */
  tenon_device* (*device_at)(tenon_backend* backend, size_t index);
  const tenon_device_info* (*device_info)(tenon_device* device);
  /* An extension's table, which lives as long as the device, or NULL. */
  const void* (*device_extension)(tenon_device* device, const char* name);
} tenon_device_table;

/* ---- The context contract ---------------------------------------------------------------------------------------- */

enum { TENON_ACCESS_READ = 1 << 0, TENON_ACCESS_WRITE = 1 << 1 };

enum {
  TENON_QUEUE_TIMED = 1 << 0, /* Its fences serve TENON_EXTENSION_TIMING. */
  TENON_QUEUE_HIGH_PRIORITY = 1 << 1,
  TENON_QUEUE_LOW_PRIORITY = 1 << 2
};

/* A queue runs its commands in order, and a SUBMIT call may return before its command has run. Once a command has
 * failed, the queue skips the later ones, and the fences after it report that failure, until `queue_resume`. Contexts
 * on one device do not wait for each other's work. */
typedef struct tenon_context_table {
  uint32_t struct_size;
  tenon_error* (*context_create)(tenon_device* device, tenon_context** context);
  void (*context_destroy)(tenon_context* context);

  /* Aligned to 128 bytes or more. `access` is what kernels may do. The host pools memory; a plugin need not. */
  tenon_error* (*memory_allocate)(tenon_context* context, uint64_t bytes, uint32_t access, tenon_memory* memory);
  void (*memory_free)(tenon_context* context, tenon_memory memory, uint64_t bytes);

  tenon_error* (*queue_create)(tenon_context* context, uint32_t flags, tenon_queue** queue);
  void (*queue_destroy)(tenon_queue* queue);
  /* SUBMIT. The host memory stays valid until the command has finished. */
  tenon_error* (*queue_write)(tenon_queue* queue, tenon_memory to, uint64_t offset, const void* from, uint64_t bytes);
  tenon_error* (*queue_read)(tenon_queue* queue, void* to, tenon_memory from, uint64_t offset, uint64_t bytes);
  /* SUBMIT. The two ranges do not overlap. */
  tenon_error* (*queue_copy)(tenon_queue* queue, tenon_memory to, uint64_t to_offset, tenon_memory from,
                             uint64_t from_offset, uint64_t bytes);
  /* SUBMIT. Makes a fence that is reached once all earlier commands have finished, and sees to it that they start. */
  tenon_error* (*queue_mark)(tenon_queue* queue, tenon_fence** fence);
  /* SUBMIT. Later commands wait for a fence of the same context, and fail if it reports a failure. It does not block.
   * The host may destroy the fence as soon as this returns. */
  tenon_error* (*queue_await)(tenon_queue* queue, tenon_fence* fence);
  /* Blocks until the commands submitted before the call have finished or been skipped, and reports a failure. */
  tenon_error* (*queue_finish)(tenon_queue* queue);
  /* SUBMIT, on a finished queue. Forgets its failure, or returns it again if the device is lost. */
  tenon_error* (*queue_resume)(tenon_queue* queue);

  /* Blocks for at most about `timeout_ns` (0 polls). A failure that it reports means that the fence was reached. */
  tenon_error* (*fence_wait)(tenon_fence* fence, uint64_t timeout_ns, uint32_t* reached);
  /* The fence need not have been reached. */
  void (*fence_destroy)(tenon_fence* fence);
} tenon_context_table;

/* ---- The engine contract ----------------------------------------------------------------------------------------- */

typedef struct tenon_kernel_info {
  uint32_t struct_size;
  uint32_t max_group_size;
  uint32_t group_multiple; /* Group sizes that are a multiple of this run best. */
  uint32_t registers;      /* Per work-item; 0 where unknown. */
  uint64_t local_bytes;    /* The kernel's own local variables. */
  uint64_t private_bytes;
  uint64_t max_launch_local_bytes; /* The largest tenon_launch.local_bytes. */
} tenon_kernel_info;

typedef struct tenon_engine_table {
  uint32_t struct_size;
  /* The host reads the kernels and the log from `description`, and releases it. */
  tenon_error* (*program_build)(tenon_context* context, const tenon_source* source, tenon_stop stop,
                                tenon_program** program, tenon_artifact** description);
  void (*program_destroy)(tenon_program* program);
  /* `index` counts the description's kernels. `info` lives as long as the kernel. */
  tenon_error* (*kernel_create)(tenon_program* program, size_t index, tenon_stop stop, tenon_kernel** kernel,
                                const tenon_kernel_info** info);
  void (*kernel_destroy)(tenon_kernel* kernel);
  /* SUBMIT. Several queues may launch one kernel at once. */
  tenon_error* (*queue_launch)(tenon_queue* queue, const tenon_launch* launch);
} tenon_engine_table;

/* ---- The entry point --------------------------------------------------------------------------------------------- */

typedef struct tenon_plugin {
  uint32_t struct_size;
  uint16_t abi_major; /* These three fields stay in place in every major. */
  uint16_t abi_minor;
  const tenon_device_table* device;
  const tenon_context_table* context;
  const tenon_engine_table* engine;
} tenon_plugin;

/* A plugin's one exported symbol. It has no side effects. It returns static tables: those for the host's major if it
 * has them, else its own, so that the host can name both versions. */
#define TENON_PLUGIN_ENTRY_SYMBOL "tenon_plugin_entry"
typedef const tenon_plugin* (*tenon_plugin_entry_function)(uint32_t host_major, uint32_t host_minor);

/* ---- Extensions --------------------------------------------------------------------------------------------------
 * Names that start with "tenon." are Tenon's; others start with their plugin's name. A table that is present has all
 * its functions. One may still answer TENON_UNSUPPORTED, and the host then does without it. */

/* For devices whose tenon_memory is a handle. The host makes a view only to pass part of a buffer to a kernel. */
#define TENON_EXTENSION_VIEWS "tenon.views"
typedef struct tenon_views_table {
  uint32_t struct_size;
  tenon_error* (*view_create)(tenon_context* context, tenon_memory whole, uint64_t offset, uint64_t bytes,
                              tenon_memory* view);
  void (*view_destroy)(tenon_context* context, tenon_memory view);
} tenon_views_table;

#define TENON_EXTENSION_MEMORY_STATUS "tenon.memory_status"
typedef struct tenon_memory_status_table {
  uint32_t struct_size;
  tenon_error* (*free_bytes)(tenon_device* device, uint64_t* bytes);
} tenon_memory_status_table;

#define TENON_EXTENSION_TIMING "tenon.timing"
typedef struct tenon_timing_table {
  uint32_t struct_size;
  /* Device time between two reached fences of one timed queue. */
  tenon_error* (*elapsed_ns)(tenon_fence* earlier, tenon_fence* later, uint64_t* nanoseconds);
} tenon_timing_table;

#define TENON_MAX_PATTERN_BYTES 128

#define TENON_EXTENSION_FILL "tenon.fill"
typedef struct tenon_fill_table {
  uint32_t struct_size;
  /* SUBMIT. The pattern's size is a power of two up to TENON_MAX_PATTERN_BYTES, and divides `offset` and `bytes`. */
  tenon_error* (*queue_fill)(tenon_queue* queue, tenon_memory to, uint64_t offset, uint64_t bytes, tenon_bytes pattern);
} tenon_fill_table;

/* One side of a pitched copy: device memory, or host memory where `memory` is zero. */
typedef struct tenon_pitched {
  tenon_memory memory;
  void* host;           /* Stays valid until the copy has finished. */
  uint64_t offset;      /* Bytes to the first row, on either kind of memory. */
  uint64_t row_pitch;   /* At least a row's bytes. */
  uint64_t slice_pitch; /* At least `row_pitch` times the rows. */
} tenon_pitched;

typedef struct tenon_pitched_copy {
  tenon_pitched to;
  tenon_pitched from;
  uint64_t row_bytes;
  uint64_t rows;
  uint64_t slices;
} tenon_pitched_copy;

#define TENON_EXTENSION_PITCHED "tenon.pitched"
typedef struct tenon_pitched_table {
  uint32_t struct_size;
  /* SUBMIT. At least one side is device memory, and the two do not overlap. */
  tenon_error* (*queue_copy_pitched)(tenon_queue* queue, const tenon_pitched_copy* copy);
} tenon_pitched_table;

#define TENON_EXTENSION_PEER "tenon.peer"
typedef struct tenon_peer_table {
  uint32_t struct_size;
  /* SUBMIT. Copies from another context of the same backend, whose work on that range has finished. */
  tenon_error* (*queue_copy_peer)(tenon_queue* queue, tenon_memory to, uint64_t to_offset, tenon_context* from_context,
                                  tenon_memory from, uint64_t from_offset, uint64_t bytes);
} tenon_peer_table;

#define TENON_EXTENSION_PINNED "tenon.pinned"
typedef struct tenon_pinned_table {
  uint32_t struct_size;
  /* Host memory that the device copies at full speed, aligned to 128. `memory` is the same bytes as kernels reach them
   * without a copy, or zero where they cannot; it is not freed separately. */
  tenon_error* (*pinned_allocate)(tenon_context* context, uint64_t bytes, void** host, tenon_memory* memory);
  void (*pinned_free)(tenon_context* context, void* host, uint64_t bytes);
  /* Gives back the pinned memory that the plugin keeps for reuse, if it keeps any. */
  void (*pinned_trim)(tenon_context* context);
} tenon_pinned_table;

#define TENON_EXTENSION_MAP "tenon.map"
typedef struct tenon_map_table {
  uint32_t struct_size;
  /* SUBMIT. Once the command has finished, `host` holds the range's content. `access` is what the host may do. No
   * command uses the range until it is unmapped. */
  tenon_error* (*queue_map)(tenon_queue* queue, tenon_memory memory, uint64_t offset, uint64_t bytes, uint32_t access,
                            void** host);
  /* SUBMIT. */
  tenon_error* (*queue_unmap)(tenon_queue* queue, tenon_memory memory, void* host);
} tenon_map_table;

typedef uint32_t tenon_command_kind;
enum { TENON_COMMAND_LAUNCH = 0, TENON_COMMAND_COPY = 1, TENON_COMMAND_FILL = 2 };

/* The arguments of `queue_launch`, `queue_copy` or `queue_fill`. A launch's `stop` is not used. */
typedef struct tenon_command {
  uint32_t struct_size;
  tenon_command_kind kind;
  const tenon_launch* launch;
  tenon_memory to;
  uint64_t to_offset;
  tenon_memory from;
  uint64_t from_offset;
  uint64_t bytes;
  tenon_bytes pattern;
} tenon_command;

/* A graph is a child of its context. The host makes one call at a time on it, and keeps alive what it refers to. */
#define TENON_EXTENSION_GRAPHS "tenon.graphs"
typedef struct tenon_graphs_table {
  uint32_t struct_size;
  /* The commands, one or more, run in order. */
  tenon_error* (*graph_create)(tenon_context* context, const tenon_command* const* commands, size_t count,
                               tenon_graph** graph);
  void (*graph_destroy)(tenon_graph* graph);
  /* Replaces a command by one of the same kind and kernel, in later replays only. After TENON_UNSUPPORTED the host
   * may create the graph anew. */
  tenon_error* (*graph_update)(tenon_graph* graph, size_t index, const tenon_command* command);
  /* SUBMIT. */
  tenon_error* (*queue_replay)(tenon_queue* queue, tenon_graph* graph);
} tenon_graphs_table;

/* A handle of the backend's driver, such as a CUstream or a cl_command_queue. */
typedef uint64_t tenon_native;

/* An exported handle is borrowed from its object, and a tenon_memory is its own native handle. An import checks what
 * it can; the object that it makes is destroyed as usual, which leaves the handle alive. The application keeps the
 * handle valid until then. */
#define TENON_EXTENSION_INTEROP "tenon.interop"
typedef struct tenon_interop_table {
  uint32_t struct_size;
  tenon_native (*device_export)(tenon_device* device);
  tenon_native (*context_export)(tenon_context* context);
  tenon_native (*queue_export)(tenon_queue* queue);
  tenon_native (*fence_export)(tenon_fence* fence);
  tenon_error* (*context_import)(tenon_device* device, tenon_native native, tenon_context** context);
  /* Of the TENON_QUEUE_ bits, `flags` can hold TENON_QUEUE_TIMED. */
  tenon_error* (*queue_import)(tenon_context* context, tenon_native native, uint32_t flags, tenon_queue** queue);
  tenon_error* (*fence_import)(tenon_context* context, tenon_native native, tenon_fence** fence);
  /* Imported memory is passed to `memory_forget`, never to `memory_free`. */
  tenon_error* (*memory_import)(tenon_context* context, tenon_native native, uint64_t bytes, tenon_memory* memory);
  void (*memory_forget)(tenon_context* context, tenon_memory memory);
  /* Makes the context the calling thread's current one, where the driver has such a thing. No other call changes it. */
  tenon_error* (*make_current)(tenon_context* context);
} tenon_interop_table;

#define TENON_EXTENSION_LARGE_LOCAL "tenon.large_local"
typedef struct tenon_large_local_table {
  uint32_t struct_size;
  /* Local memory per group after opting in. */
  uint64_t (*device_limit)(tenon_device* device);
  /* Opts in, and gives the bound that replaces the kernel's `max_launch_local_bytes`. Its info does not change. */
  tenon_error* (*kernel_allow)(tenon_kernel* kernel, uint64_t* max_launch_local_bytes);
} tenon_large_local_table;

#define TENON_EXTENSION_VARIABLES "tenon.variables"
typedef struct tenon_variables_table {
  uint32_t struct_size;
  /* A `__device__` or `__constant__` variable by its name in the source, such as "ns::table". The memory lives as long
   * as the program. TENON_INVALID_ARGUMENT if there is none. */
  tenon_error* (*variable_find)(tenon_program* program, const char* name, tenon_memory* memory, uint64_t* bytes);
} tenon_variables_table;

/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#ifdef __cplusplus
}
#endif

#endif
