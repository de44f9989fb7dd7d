// What the host lends a plugin: logging, settings, the compiler and the cache.
#pragma once

#include <tenon/sdk/abi.h>

#include <cstdint>
#include <functional>
#include <string>
#include <tenon/sdk/artifact.hpp>
#include <tenon/sdk/error.hpp>
#include <tenon/sdk/source.hpp>
#include <vector>

namespace tenon::sdk {

/// The extensions of OpenCL C that the compiler service offers.
inline std::vector<std::string> compiler_extensions() {
  return {"cl_khr_byte_addressable_store",
          "cl_khr_fp16",
          "cl_khr_fp64",
          "cl_khr_int64_base_atomics",
          "cl_khr_int64_extended_atomics",
          "cl_khr_global_int32_base_atomics",
          "cl_khr_global_int32_extended_atomics",
          "cl_khr_local_int32_base_atomics",
          "cl_khr_local_int32_extended_atomics"};
}

/// Cheap to copy, and valid as long as the backend. See tenon_host.
class Host {
 public:
  explicit Host(const tenon_host* abi) : abi_(abi) {}

  [[nodiscard]] const tenon_host* abi() const noexcept { return abi_; }

  void log(tenon_log_level level, const std::string& message) const { abi_->log(abi_, level, message.c_str()); }

  [[nodiscard]] std::vector<std::string> list_setting(const char* name) const {
    std::vector<std::string> values;
    while (const char* value = abi_->setting(abi_, name, values.size())) values.emplace_back(value);
    return values;
  }

  [[nodiscard]] std::string text_setting(const char* name) const {
    const char* value = abi_->setting(abi_, name, 0);
    if (value == nullptr) {
      throw Error(TENON_CONFIGURATION, std::string("the manifest gives no default for the setting '") + name + "'");
    }
    return value;
  }

  [[nodiscard]] std::int64_t integer_setting(const char* name) const { return std::stoll(text_setting(name)); }
  [[nodiscard]] bool flag_setting(const char* name) const { return text_setting(name) == "true"; }

  [[nodiscard]] Artifact compile(const Source& source, const Target& target, tenon_stop stop) const {
    const SourceView view(source);
    const tenon_compile_request request{.struct_size = sizeof request,
                                        .target = target.kind,
                                        .source = view.get(),
                                        .architecture = target.architecture.c_str(),
                                        .stop = stop,
                                        .kernel = target.kernel.c_str(),
                                        .variant = target.variant,
                                        .local = {target.local[0], target.local[1], target.local[2]},
                                        .global = {target.global[0], target.global[1], target.global[2]},
                                        .arguments = to_abi(target.arguments),
                                        .fixed = to_abi(target.fixed),
                                        .form = target.form};
    tenon_artifact* artifact = nullptr;
    check(abi_->compile(abi_, &request, &artifact));
    return take(artifact);
  }

  [[nodiscard]] Artifact cached(const std::string& toolchain, const Source& source, tenon_stop stop,
                                std::function<Artifact()> produce) const {
    const SourceView view(source);
    const tenon_producer thunk = [](void* user, tenon_artifact** made) {
      return guard([&] { *made = give((*static_cast<std::function<Artifact()>*>(user))()); });
    };
    tenon_artifact* artifact = nullptr;
    check(abi_->cached(abi_, toolchain.c_str(), view.get(), stop, thunk, &produce, &artifact));
    return take(artifact);
  }

 private:
  const tenon_host* abi_;
};

}  // namespace tenon::sdk
