#include "injector.hpp"

#include <dlfcn.h>

#include <mutex>
#include <tenon/sdk/error.hpp>

#include "support/support.hpp"

namespace tenon::test {
namespace {

struct Ledger {
  Fault fault;
  bool has_failed = false;
  std::map<std::string, int> calls;
  std::map<std::string, int> owed;
  std::map<std::string, std::shared_ptr<void>> extensions;
};

std::recursive_mutex ledger_mutex;
Ledger ledger;

tenon_device_table device_table;
tenon_context_table context_table;
tenon_engine_table engine_table;
const void* (*real_extension)(tenon_device*, const char*);

bool fails_now(const char* function) {
  const std::scoped_lock lock(ledger_mutex);
  const bool fails = ++ledger.calls[function] == ledger.fault.occurrence && function == ledger.fault.function;
  ledger.has_failed |= fails;
  return fails;
}

void owe(const char* function, int calls) {
  const std::scoped_lock lock(ledger_mutex);
  ledger.owed[function] += calls;
}

// A call that fails has done nothing, except that a wait has waited.
void before_failing(auto /*real*/, auto... /*arguments*/) {}
void before_failing(auto finish, tenon_queue* queue) { sdk::Released<tenon_error>{finish(queue)}; }
void before_failing(auto wait, tenon_fence* fence, std::uint64_t /*timeout*/, std::uint32_t* /*reached*/) {
  std::uint32_t reached = 0;
  sdk::Released<tenon_error>{wait(fence, TENON_FOREVER, &reached)};
}

/// `Site` gives each function statics of its own. `undone_by` frees what it makes.
template <auto Site = [] {}, class Result, class... Arguments>
void intercept(Result (*&slot)(Arguments...), const char* name, const char* undone_by = nullptr) {
  static Result (*real)(Arguments...);
  static const char* const function = name;
  static const char* const undoer = undone_by;
  real = slot;
  if constexpr (std::is_void_v<Result>) {
    slot = [](Arguments... arguments) {
      owe(function, -1);
      real(arguments...);
    };
  } else {
    ledger.calls.emplace(function, 0);
    slot = [](Arguments... arguments) {
      if (fails_now(function)) {
        before_failing(real, arguments...);
        return sdk::make_error(ledger.fault.code, injected_message);
      }
      tenon_error* error = real(arguments...);
      if (error == nullptr && undoer != nullptr) owe(undoer, 1);
      return error;
    };
  }
}

#define INTERCEPT(table, function) intercept((table).function, #function)
#define INTERCEPT_MAKER(table, function, undoer) intercept((table).function, #function, #undoer)
#define INTERCEPT_PAIR(table, function, undoer) INTERCEPT_MAKER(table, function, undoer), INTERCEPT(table, undoer)

template <class Table>
Table& copy_of(const void* table, const char* name) {
  return *static_cast<Table*>(
      (ledger.extensions[name] = std::make_shared<Table>(*static_cast<const Table*>(table))).get());
}

void intercept_extension(const void* real, const char* name) {
  const std::string_view is = name;
  if (is == TENON_EXTENSION_MEMORY_STATUS) INTERCEPT(copy_of<tenon_memory_status_table>(real, name), free_bytes);
  if (is == TENON_EXTENSION_TIMING) INTERCEPT(copy_of<tenon_timing_table>(real, name), elapsed_ns);
  if (is == TENON_EXTENSION_FILL) INTERCEPT(copy_of<tenon_fill_table>(real, name), queue_fill);
  if (is == TENON_EXTENSION_PITCHED) INTERCEPT(copy_of<tenon_pitched_table>(real, name), queue_copy_pitched);
  if (is == TENON_EXTENSION_PEER) INTERCEPT(copy_of<tenon_peer_table>(real, name), queue_copy_peer);
  if (is == TENON_EXTENSION_LARGE_LOCAL) INTERCEPT(copy_of<tenon_large_local_table>(real, name), kernel_allow);
  if (is == TENON_EXTENSION_VARIABLES) INTERCEPT(copy_of<tenon_variables_table>(real, name), variable_find);
  if (is == TENON_EXTENSION_VIEWS) {
    auto& table = copy_of<tenon_views_table>(real, name);
    INTERCEPT_PAIR(table, view_create, view_destroy);
  } else if (is == TENON_EXTENSION_PINNED) {
    auto& table = copy_of<tenon_pinned_table>(real, name);
    INTERCEPT_PAIR(table, pinned_allocate, pinned_free);
  } else if (is == TENON_EXTENSION_MAP) {
    auto& table = copy_of<tenon_map_table>(real, name);
    INTERCEPT_MAKER(table, queue_map, queue_unmap), INTERCEPT(table, queue_unmap);
  } else if (is == TENON_EXTENSION_GRAPHS) {
    auto& table = copy_of<tenon_graphs_table>(real, name);
    INTERCEPT_PAIR(table, graph_create, graph_destroy), INTERCEPT(table, graph_update), INTERCEPT(table, queue_replay);
  } else if (is == TENON_EXTENSION_INTEROP) {
    auto& table = copy_of<tenon_interop_table>(real, name);
    INTERCEPT_MAKER(table, context_import, context_destroy), INTERCEPT_MAKER(table, queue_import, queue_destroy);
    INTERCEPT_MAKER(table, fence_import, fence_destroy), INTERCEPT_PAIR(table, memory_import, memory_forget);
    INTERCEPT(table, make_current);
  }
}

const void* find_extension(tenon_device* device, const char* name) {
  const void* real = real_extension(device, name);
  const std::scoped_lock lock(ledger_mutex);
  if (real != nullptr && !ledger.extensions.contains(name)) intercept_extension(real, name);
  return real == nullptr ? nullptr : ledger.extensions.at(name).get();
}

}  // namespace

Injector::Injector(const PluginInfo& plugin, const Fault& fault) : manifest_(read_file(plugin.manifest)) {
  ledger = {fault};
  void* entry = dlsym(dlopen(plugin.library.c_str(), RTLD_NOW | RTLD_NOLOAD), TENON_PLUGIN_ENTRY_SYMBOL);
  const tenon_plugin& real = *reinterpret_cast<tenon_plugin_entry_function>(entry)(TENON_ABI_MAJOR, TENON_ABI_MINOR);
  device_table = *real.device;
  context_table = *real.context;
  engine_table = *real.engine;
  real_extension = std::exchange(device_table.device_extension, find_extension);
  INTERCEPT_PAIR(device_table, backend_open, backend_close);
  INTERCEPT_PAIR(context_table, context_create, context_destroy);
  INTERCEPT_PAIR(context_table, memory_allocate, memory_free);
  INTERCEPT_PAIR(context_table, queue_create, queue_destroy);
  INTERCEPT_PAIR(context_table, queue_mark, fence_destroy);
  INTERCEPT(context_table, queue_write), INTERCEPT(context_table, queue_read), INTERCEPT(context_table, queue_copy);
  INTERCEPT(context_table, queue_await), INTERCEPT(context_table, queue_finish);
  INTERCEPT(context_table, queue_resume), INTERCEPT(context_table, fence_wait);
  INTERCEPT_PAIR(engine_table, program_build, program_destroy);
  INTERCEPT_PAIR(engine_table, kernel_create, kernel_destroy);
  INTERCEPT(engine_table, queue_launch);
}

void Injector::add_to(const Engine& engine) const {
  static const tenon_plugin tables{sizeof tables, TENON_ABI_MAJOR, TENON_ABI_MINOR,
                                   &device_table, &context_table,  &engine_table};
  engine.register_backend("injector", tables, manifest_);
}

bool Injector::disarm() {
  const std::scoped_lock lock(ledger_mutex);
  ledger.fault.occurrence = 0;
  return ledger.has_failed;
}

std::map<std::string, int> Injector::calls() { return ledger.calls; }

std::map<std::string, int> Injector::leaks() {
  std::map<std::string, int> owed = ledger.owed;
  // It can fail, so it is counted with those that can, and the attempt is all that the host owes.
  if (owed.contains("queue_unmap")) owed["queue_unmap"] -= ledger.calls["queue_unmap"];
  std::erase_if(owed, [](const auto& entry) { return entry.second == 0; });
  return owed;
}

}  // namespace tenon::test
