/* A backend in C that needs only abi.h. Its device has one fixed function, add(int* x, int n), and the source of a
 * program is that name. A command has finished when its call returns and cannot fail, so nothing here has state. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/sdk/abi.h>

/* The host never looks into a handle, so all of them point here. */
static char stateless;
#define HANDLE(type) ((type*)&stateless)

static void release_nothing(tenon_error*) {}
static void release_error(tenon_error* error) { free(error); }
static tenon_error no_memory = {sizeof(tenon_error), TENON_OUT_OF_MEMORY, "out of host memory", release_nothing};

static tenon_error* bad_source(const char* file) {
  static constexpr char format[] = "%s:1: the only function is 'add'";
  const size_t length = sizeof format + strlen(file);
  tenon_error* error = malloc(sizeof *error + length);
  if (error == nullptr) return &no_memory;
  snprintf((char*)(error + 1), length, format, file);
  *error = (tenon_error){sizeof *error, TENON_COMPILATION, (const char*)(error + 1), release_error};
  return error;
}

static char* address(tenon_memory memory, uint64_t offset) { return (char*)(uintptr_t)(memory + offset); }

/* ---- The device contract ---- */

static tenon_error* backend_open(const tenon_host* host, tenon_backend** backend) {
  host->log(host, TENON_LOG_DEBUG, "opened");
  *backend = HANDLE(tenon_backend);
  return nullptr;
}

static void backend_close(tenon_backend*) {}

static tenon_device* device_at(tenon_backend*, size_t index) { return index == 0 ? HANDLE(tenon_device) : nullptr; }

static const tenon_device_info* device_info(tenon_device*) {
  static const tenon_device_info info = {.struct_size = sizeof info,
                                         .type = TENON_DEVICE_ACCELERATOR,
                                         .name = "Fixed-function adder",
                                         .vendor = "",
                                         .driver = "",
                                         .architecture = "",
                                         .languages = 1U << TENON_LANGUAGE_NATIVE};
  return &info;
}

static const void* device_extension(tenon_device*, const char*) { return nullptr; }

/* ---- The context contract ---- */

static tenon_error* context_create(tenon_device*, tenon_context** context) {
  *context = HANDLE(tenon_context);
  return nullptr;
}

static void context_destroy(tenon_context*) {}

/* Windows has no aligned_alloc. The byte before the memory tells how far back its block starts. */
static tenon_error* memory_allocate(tenon_context*, uint64_t bytes, uint32_t, tenon_memory* memory) {
  unsigned char* block = malloc(bytes + 128);
  if (block == nullptr) return &no_memory;
  const unsigned char padding = (unsigned char)(128 - ((uintptr_t)block % 128));
  block[padding - 1] = padding;
  *memory = (uintptr_t)(block + padding);
  return nullptr;
}

static void memory_free(tenon_context*, tenon_memory memory, uint64_t) {
  unsigned char* start = (unsigned char*)address(memory, 0);
  free(start - start[-1]);
}

static tenon_error* queue_create(tenon_context*, uint32_t, tenon_queue** queue) {
  *queue = HANDLE(tenon_queue);
  return nullptr;
}

static void queue_destroy(tenon_queue*) {}

static tenon_error* queue_read(tenon_queue*, void* to, tenon_memory from, uint64_t offset, uint64_t bytes) {
  memcpy(to, address(from, offset), bytes);
  return nullptr;
}

static tenon_error* queue_write(tenon_queue* queue, tenon_memory to, uint64_t offset, const void* from,
                                uint64_t bytes) {
  return queue_read(queue, address(to, offset), (uintptr_t)from, 0, bytes);
}

static tenon_error* queue_copy(tenon_queue* queue, tenon_memory to, uint64_t to_offset, tenon_memory from,
                               uint64_t from_offset, uint64_t bytes) {
  return queue_read(queue, address(to, to_offset), from, from_offset, bytes);
}

static tenon_error* queue_mark(tenon_queue*, tenon_fence** fence) {
  *fence = HANDLE(tenon_fence);
  return nullptr;
}

static tenon_error* queue_await(tenon_queue*, tenon_fence*) { return nullptr; }

static tenon_error* queue_is_finished(tenon_queue*) { return nullptr; }

static tenon_error* fence_wait(tenon_fence*, uint64_t, uint32_t* reached) {
  *reached = 1;
  return nullptr;
}

static void fence_destroy(tenon_fence*) {}

/* ---- The engine contract ---- */

static void release_description(tenon_artifact*) {}

static tenon_error* program_build(tenon_context*, const tenon_source* source, tenon_stop, tenon_program** program,
                                  tenon_artifact** description) {
  static const tenon_parameter x = {sizeof x, TENON_PARAMETER_BUFFER, "x", "int*", TENON_SCALAR_I32, 1, 4, 4, 0, 0, 8};
  static const tenon_parameter n = {sizeof n, TENON_PARAMETER_VALUE, "n", "int", TENON_SCALAR_I32, 1, 4, 4, 0, 8, 4};
  static const tenon_parameter* const parameters[] = {&x, &n};
  static const tenon_signature add = {sizeof add, 0, "add", "add", "", parameters, 2, 12, {0}};
  static const tenon_signature* const kernels[] = {&add};
  static tenon_artifact artifact = {
      .struct_size = sizeof artifact, .release = release_description, .log = "", .kernels = kernels, .kernel_count = 1};
  const char* text = source->text.data;
  size_t size = source->text.size;
  while (size > 0 && (text[size - 1] == '\n' || text[size - 1] == '\r')) --size;
  if (size != 3 || memcmp(text, "add", 3) != 0) return bad_source(source->name);
  *program = HANDLE(tenon_program);
  *description = &artifact;
  return nullptr;
}

static void program_destroy(tenon_program*) {}

static tenon_error* kernel_create(tenon_program*, size_t, tenon_stop, tenon_kernel** kernel,
                                  const tenon_kernel_info** info) {
  static const tenon_kernel_info no_limits = {.struct_size = sizeof no_limits};
  *kernel = HANDLE(tenon_kernel);
  *info = &no_limits;
  return nullptr;
}

static void kernel_destroy(tenon_kernel*) {}

static tenon_error* queue_launch(tenon_queue*, const tenon_launch* launch) {
  tenon_memory x = 0;
  uint32_t n = 0;
  memcpy(&x, launch->arguments, sizeof x);
  memcpy(&n, (const char*)launch->arguments + sizeof x, sizeof n);
  const uint64_t end = launch->grid.offset[0] + launch->grid.global[0];
  for (uint64_t id = launch->grid.offset[0]; id < end && id < launch->buffer_bytes[0] / 4; ++id)
    *(uint32_t*)address(x, 4 * id) += n;
  return nullptr;
}

TENON_PLUGIN_EXPORT const tenon_plugin* tenon_plugin_entry(uint32_t, uint32_t) {
  static const tenon_device_table device = {sizeof device, backend_open, backend_close,
                                            device_at,     device_info,  device_extension};
  static const tenon_context_table context = {.struct_size = sizeof context,
                                              .context_create = context_create,
                                              .context_destroy = context_destroy,
                                              .memory_allocate = memory_allocate,
                                              .memory_free = memory_free,
                                              .queue_create = queue_create,
                                              .queue_destroy = queue_destroy,
                                              .queue_write = queue_write,
                                              .queue_read = queue_read,
                                              .queue_copy = queue_copy,
                                              .queue_mark = queue_mark,
                                              .queue_await = queue_await,
                                              .queue_finish = queue_is_finished,
                                              .queue_resume = queue_is_finished,
                                              .fence_wait = fence_wait,
                                              .fence_destroy = fence_destroy};
  static const tenon_engine_table engine = {sizeof engine, program_build,  program_destroy,
                                            kernel_create, kernel_destroy, queue_launch};
  static const tenon_plugin plugin = {sizeof plugin, TENON_ABI_MAJOR, TENON_ABI_MINOR, &device, &context, &engine};
  return &plugin;
}
