// Exceptions on either side of the ABI, error objects across it.
#pragma once

#include <tenon/sdk/abi.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>

namespace tenon::sdk {

class Error : public std::runtime_error {
 public:
  Error(tenon_code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] tenon_code code() const noexcept { return code_; }

 private:
  tenon_code code_;
};

/// A copy of a growable struct from the other side, with zeros in the fields that its writer did not know.
template <class Struct>
Struct read_struct(const Struct& theirs) noexcept {
  Struct ours{};
  std::memcpy(&ours, &theirs, std::min<std::size_t>(theirs.struct_size, sizeof ours));
  return ours;
}

/// Whether a table has all the functions in its first `bytes`.
template <class Table>
bool is_complete(const Table* table, std::size_t bytes = sizeof(Table)) {
  if (table == nullptr || table->struct_size < bytes) return false;
  std::array<void (*)(), sizeof(Table) / sizeof(void (*)())> slots{};
  std::memcpy(static_cast<void*>(slots.data()), table, bytes);
  for (std::size_t index = 1; index < bytes / sizeof slots[0]; ++index) {
    if (slots[index] == nullptr) return false;
  }
  return true;
}

struct Release {
  void operator()(auto* object) const noexcept { object->release(object); }
};

/// Owns an ABI object that carries its own `release`.
template <class Object>
using Released = std::unique_ptr<Object, Release>;

inline tenon_error* make_error(tenon_code code, const char* message) noexcept {
  struct Owned : tenon_error {
    std::string text;
  };
  static tenon_error no_memory{sizeof(tenon_error), TENON_OUT_OF_MEMORY, "out of host memory", [](tenon_error*) {}};
  try {
    auto* error = new Owned{{sizeof(tenon_error), code, nullptr, nullptr}, message};
    error->message = error->text.c_str();
    error->release = [](tenon_error* self) { delete static_cast<Owned*>(self); };
    return error;
  } catch (const std::bad_alloc&) {
    return &no_memory;
  }
}

/// Runs `body`, and returns what it throws as an error object.
template <class Body>
tenon_error* guard(const Body& body) noexcept {
  try {
    body();
    return nullptr;
  } catch (const Error& error) {
    return make_error(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return make_error(TENON_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return make_error(TENON_INTERNAL, error.what());
  } catch (...) {
    return make_error(TENON_INTERNAL, "unknown exception");
  }
}

/// Releases an error object, and throws it.
inline void check(tenon_error* error) {
  if (error == nullptr) return;
  const Released<tenon_error> owned(error);
  throw Error(owned->code, owned->message);
}

[[nodiscard]] inline tenon_code poll(tenon_stop stop) noexcept {
  return stop.poll == nullptr ? tenon_code{TENON_OK} : stop.poll(stop.user);
}

inline void throw_if_stopped(tenon_stop stop, const std::string& work) {
  if (const tenon_code code = poll(stop); code != TENON_OK) {
    throw Error(code, work + (code == TENON_TIMED_OUT ? " timed out" : " was cancelled"));
  }
}

}  // namespace tenon::sdk
