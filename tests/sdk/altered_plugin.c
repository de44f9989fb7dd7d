/* The coprocessor example with one alteration: a flaw, or the tables of another version. The build makes one plugin
 * for each name that is tested below. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/sdk/abi.h>

static int is(const char* name) { return strcmp(name, ALTERATION) == 0; }

static const tenon_plugin* sound;
static const tenon_timing_table* timing;
static pthread_t opener;
static tenon_queue* copying;
static tenon_launch postponed;

static void release_nothing(tenon_error* error) { (void)error; }

static tenon_error* backend_open(const tenon_host* host, tenon_backend** backend) {
  static tenon_error busy = {sizeof busy, TENON_UNAVAILABLE, "the device is in use", release_nothing};
  static int opened;
  opener = pthread_self();
  return is("opens_once") && opened++ != 0 ? &busy : sound->device->backend_open(host, backend);
}

static const tenon_device_info* device_info(tenon_device* device) {
  static tenon_device_info info;
  info = *sound->device->device_info(device);
  if (is("no_vendor")) info.vendor = nullptr;
  if (is("shorter_structs")) info.struct_size = offsetof(tenon_device_info, memory_bytes);
  return &info;
}

static tenon_error* elapsed_ps(tenon_fence* earlier, tenon_fence* later, uint64_t* time) {
  tenon_error* error = timing->elapsed_ns(earlier, later, time);
  *time *= 1000;
  return error;
}

static const void* device_extension(tenon_device* device, const char* name) {
  static const tenon_timing_table picoseconds = {sizeof picoseconds, elapsed_ps};
  static const tenon_timing_table empty = {sizeof(uint32_t), elapsed_ps};
  const int is_timing = strcmp(name, TENON_EXTENSION_TIMING) == 0;
  if (is("wrong_time_unit") && is_timing) {
    timing = sound->device->device_extension(device, name);
    return &picoseconds;
  }
  if (is("shorter_structs") && is_timing) return &empty;
  if (is("matches_prefixes") && strstr(name, TENON_EXTENSION_TIMING) == name) name = TENON_EXTENSION_TIMING;
  return sound->device->device_extension(device, name);
}

static tenon_error* memory_allocate(tenon_context* context, uint64_t bytes, uint32_t access, tenon_memory* memory) {
  const uint64_t shift = is("misaligned") ? 64 : 0;
  tenon_error* error = sound->context->memory_allocate(context, bytes + shift, access, memory);
  if (error == nullptr) *memory += shift;
  if (error != nullptr && is("wrong_error_code")) error->code = TENON_INTERNAL;
  return error;
}

static void memory_free(tenon_context* context, tenon_memory memory, uint64_t bytes) {
  if (!is("leaks")) sound->context->memory_free(context, memory - (memory % 128), bytes);
}

static tenon_error* queue_write(tenon_queue* queue, tenon_memory to, uint64_t offset, const void* from,
                                uint64_t bytes) {
  return sound->context->queue_write(queue, to, is("ignores_write_offset") ? 0 : offset, from, bytes);
}

static tenon_error* queue_read(tenon_queue* queue, void* to, tenon_memory from, uint64_t offset, uint64_t bytes) {
  if (postponed.kernel != nullptr) sound->engine->queue_launch(queue, &postponed);
  return sound->context->queue_read(queue, to, from, offset, is("reads_whole_words") ? bytes / 4 * 4 : bytes);
}

static tenon_error* queue_copy(tenon_queue* queue, tenon_memory to, uint64_t to_offset, tenon_memory from,
                               uint64_t from_offset, uint64_t bytes) {
  if (is("device_wide_finish")) copying = queue;
  return sound->context->queue_copy(queue, to, to_offset, from, is("one_copy_offset") ? to_offset : from_offset, bytes);
}

static tenon_error* fence_wait(tenon_fence* fence, uint64_t timeout_ns, uint32_t* reached) {
  if (is("ignores_timeout") && timeout_ns != 0) timeout_ns = TENON_FOREVER;
  tenon_error* error = sound->context->fence_wait(fence, is("early_fence") ? 0 : timeout_ns, reached);
  if (is("early_fence")) *reached = 1;
  if (is("polls_in_vain") && timeout_ns == 0) *reached = 0;
  return error;
}

static tenon_error* queue_await(tenon_queue* queue, tenon_fence* fence) {
  uint32_t reached = 0;
  if (is("blocking_await")) return fence_wait(fence, TENON_FOREVER, &reached);
  return is("ignores_await") ? nullptr : sound->context->queue_await(queue, fence);
}

static tenon_error* queue_finish(tenon_queue* queue) {
  if (is("early_finish")) return nullptr;
  if (copying != nullptr) sound->context->queue_finish(copying);
  tenon_error* error = sound->context->queue_finish(queue);
  if (error == nullptr || !is("hides_failures")) return error;
  error->release(error);
  return nullptr;
}

static tenon_error* queue_launch(tenon_queue* queue, const tenon_launch* launch) {
  tenon_launch changed = *launch;
  if (is("crashes")) abort();
  if (is("rounds_up_the_grid")) changed.grid.global[0] = (changed.grid.global[0] + 63) / 64 * 64;
  if (is("one_thread_only") && !pthread_equal(opener, pthread_self())) return nullptr;
  if (is("keeps_arguments")) {
    postponed = changed;
    return nullptr;
  }
  return sound->engine->queue_launch(queue, &changed);
}

/* Not through $ORIGIN, which under a sanitizer is the program's folder. */
static void* open_coprocessor(void) {
  Dl_info self;
  char path[4096];
  dladdr((const void*)&sound, &self);
  snprintf(path, sizeof path, "%.*s/tenon-coprocessor.so", (int)(strrchr(self.dli_fname, '/') - self.dli_fname),
           self.dli_fname);
  return dlopen(path, RTLD_NOW);
}

TENON_PLUGIN_EXPORT const tenon_plugin* tenon_plugin_entry(uint32_t host_major, uint32_t host_minor) {
  static tenon_plugin plugin;
  static tenon_device_table device;
  static tenon_engine_table engine;
  static struct {
    tenon_context_table table;
    void (*later_function)(void);
  } context = {.later_function = abort};
  tenon_plugin_entry_function entry = nullptr;
  *(void**)&entry = dlsym(open_coprocessor(), TENON_PLUGIN_ENTRY_SYMBOL);
  sound = entry(host_major, host_minor);

  device = *sound->device;
  device.backend_open = backend_open;
  device.device_info = device_info;
  device.device_extension = device_extension;
  context.table = *sound->context;
  context.table.memory_allocate = memory_allocate;
  context.table.memory_free = memory_free;
  context.table.queue_write = queue_write;
  context.table.queue_read = queue_read;
  context.table.queue_copy = queue_copy;
  context.table.queue_await = queue_await;
  context.table.queue_finish = queue_finish;
  context.table.fence_wait = fence_wait;
  engine = *sound->engine;
  engine.queue_launch = queue_launch;
  plugin = (tenon_plugin){sizeof plugin, TENON_ABI_MAJOR, TENON_ABI_MINOR, &device, &context.table, &engine};

  if (is("later_minor")) {
    plugin.abi_minor += 7;
    context.table.struct_size = sizeof context;
  }
  if (is("later_major")) plugin = (tenon_plugin){.struct_size = 8, .abi_major = TENON_ABI_MAJOR + 1, .abi_minor = 3};
  if (is("short_table")) context.table.struct_size = offsetof(tenon_context_table, fence_destroy);
  if (is("null_function")) engine.kernel_destroy = nullptr;
  return &plugin;
}
