// Kernel source and compile requests as C++ values.
#pragma once

#include <tenon/sdk/abi.h>

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tenon/sdk/error.hpp>
#include <vector>

namespace tenon::sdk {

inline tenon_bytes to_abi(const std::string& bytes) noexcept { return {bytes.data(), bytes.size()}; }

inline std::string from_abi(tenon_bytes bytes) {
  return bytes.size == 0 ? std::string() : std::string(static_cast<const char*>(bytes.data), bytes.size);
}

inline std::vector<std::string> from_abi(tenon_strings strings) {
  return {strings.items, strings.items + strings.count};
}

/// Points into strings that outlive it.
class StringsView {
 public:
  StringsView() = default;
  explicit StringsView(const std::vector<std::string>& strings) {
    for (const std::string& text : strings) items_.push_back(text.c_str());
  }
  [[nodiscard]] tenon_strings get() const noexcept { return {items_.data(), items_.size()}; }

 private:
  std::vector<const char*> items_;
};

/// See tenon_source.
struct Source {
  tenon_language language = TENON_LANGUAGE_OPENCL_C;
  std::string text;
  std::string name;
  std::vector<std::string> entries;
  std::vector<std::string> defines;
  std::vector<std::string> include_paths;
  std::vector<std::string> extra_flags;
  std::map<std::string, std::string> headers;
  std::uint32_t optimization = 3;
  std::uint32_t flags = 0;
  std::uint32_t max_registers = 0;

  [[nodiscard]] bool has(std::uint32_t flag) const noexcept { return (flags & flag) != 0; }
};

/// What makes code for a kernel of `source` from its artifact's `intermediate`, without the front end.
inline Source intermediate_source(const Source& source, std::string intermediate) {
  return {.language = TENON_LANGUAGE_INTERMEDIATE,
          .text = std::move(intermediate),
          .name = source.name,
          .extra_flags = source.extra_flags,
          .optimization = source.optimization,
          .flags = source.flags,
          .max_registers = source.max_registers};
}

inline Source from_abi(const tenon_source& theirs) {
  const tenon_source abi = read_struct(theirs);
  Source source{.language = abi.language,
                .text = from_abi(abi.text),
                .name = abi.name,
                .entries = from_abi(abi.entries),
                .defines = from_abi(abi.defines),
                .include_paths = from_abi(abi.include_paths),
                .extra_flags = from_abi(abi.extra_flags),
                .optimization = abi.optimization,
                .flags = abi.flags,
                .max_registers = abi.max_registers};
  for (const tenon_header& header : std::span(abi.headers, abi.header_count)) {
    source.headers[header.name] = from_abi(header.content);
  }
  return source;
}

/// Points into a Source that outlives it.
class SourceView {
 public:
  explicit SourceView(const Source& source)
      : entries_(source.entries), defines_(source.defines), paths_(source.include_paths), flags_(source.extra_flags) {
    for (const auto& [name, content] : source.headers) headers_.push_back({name.c_str(), to_abi(content)});
    abi_ = {.struct_size = sizeof abi_,
            .language = source.language,
            .text = to_abi(source.text),
            .name = source.name.c_str(),
            .entries = entries_.get(),
            .defines = defines_.get(),
            .include_paths = paths_.get(),
            .extra_flags = flags_.get(),
            .headers = headers_.data(),
            .header_count = headers_.size(),
            .optimization = source.optimization,
            .flags = source.flags,
            .max_registers = source.max_registers};
  }
  SourceView(const SourceView&) = delete;
  SourceView& operator=(const SourceView&) = delete;

  [[nodiscard]] const tenon_source* get() const noexcept { return &abi_; }

 private:
  StringsView entries_, defines_, paths_, flags_;
  std::vector<tenon_header> headers_;
  tenon_source abi_{};
};

/// What to make of a source. See tenon_compile_request.
struct Target {
  tenon_target kind = TENON_TARGET_SIGNATURES;
  std::string architecture;
  std::string kernel;
  std::uint32_t variant = 0;
  std::array<std::uint32_t, 3> local{};
  std::array<std::uint64_t, 3> global{};
  std::string arguments;
  std::string fixed;
  std::uint32_t form = 0;

  [[nodiscard]] bool has(std::uint32_t flag) const noexcept { return (variant & flag) != 0; }
  bool operator==(const Target&) const = default;
};

inline Target target_of(const tenon_compile_request& theirs) {
  const tenon_compile_request abi = read_struct(theirs);
  return {.kind = abi.target,
          .architecture = abi.architecture,
          .kernel = abi.kernel,
          .variant = abi.variant,
          .local = std::to_array(abi.local),
          .global = std::to_array(abi.global),
          .arguments = from_abi(abi.arguments),
          .fixed = from_abi(abi.fixed),
          .form = abi.form};
}

}  // namespace tenon::sdk
