#include "compile/source.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "devices/runtime.hpp"

namespace tenon {
namespace detail {
namespace {

constexpr std::size_t max_source_bytes = std::size_t{64} << 20;

bool is_name_letter(char letter) { return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0; }

/// The first word outside comments that only one language has.
Language language_by_keyword(std::string_view text) {
  bool at_start = true;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("//")) {
      length = text.find_first_of("\r\n");
    } else if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (at_start && text.starts_with(".version")) {
      return Language::ptx;
    } else if (is_name_letter(text[0])) {
      const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_name_letter));
      if (word == "__global__" || word == "__device__") return Language::cuda;
      if (word == "__kernel") return Language::opencl_c;
      length = word.size();
      at_start = false;
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return Language::opencl_c;
}

Language detect_language(const std::string& name, std::string_view text, const DeviceInfo& device) {
  using enum Language;
  const std::string file = lower_case(name);
  for (const auto& [extension, language] : {std::pair{".cl", opencl_c},
                                            {".cu", cuda},
                                            {".cuh", cuda},
                                            {".ptx", ptx},
                                            {".cubin", cubin},
                                            {".fatbin", cubin},
                                            {".spv", spirv}}) {
    if (file.ends_with(extension)) return language;
  }
  if (device.languages == std::vector{native}) return native;
  if (text.starts_with("\177ELF") || text.starts_with("\x50\xED\x55\xBA")) return cubin;
  if (text.starts_with("\x03\x02\x23\x07") || text.starts_with("\x07\x23\x02\x03")) return spirv;
  return language_by_keyword(text);
}

std::string_view without_bom(std::string_view text) { return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text; }

void check_size(std::string_view text, const std::string& name) {
  if (text.size() > max_source_bytes)
    refuse("{}: the source is larger than the limit of {} MiB", name, max_source_bytes >> 20);
}

std::string checked_text(std::string_view text, const std::string& name) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    refuse("{}: the source is UTF-16; save it as UTF-8", name);
  // Tools that hand out text often count its terminator.
  text = without_bom(text.substr(0, text.find_last_not_of('\0') + 1));
  if (text.contains('\0')) refuse("{}: the source holds NUL bytes; it must be UTF-8 text", name);
  return std::string(text);
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(to_path(path), error);
  if (error) refuse("the include path '{}' is invalid: {}", path, error.message());
  return to_text(absolute);
}

std::string define_name(const std::string& define) { return define.substr(0, define.find_first_of("=(")); }

/// A later define replaces an earlier one of its name.
void add_lists(sdk::Source& source, const CompileOptions& options) {
  std::map<std::string, std::size_t> places;
  for (const std::string& earlier : source.defines) places.emplace(define_name(earlier), places.size());
  for (const std::string& define : options.defines) {
    const std::string name = define_name(define);
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
        !std::ranges::all_of(name, is_name_letter) ||
        define.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
      refuse("the define '{}' must be NAME or NAME=VALUE, on one line", define);
    }
    const auto [place, is_new] = places.emplace(name, source.defines.size());
    if (is_new) source.defines.emplace_back();
    source.defines[place->second] = define;
  }
  source.extra_flags.append_range(options.extra_flags);
  for (const auto& [name, content] : options.headers) {
    check_size(content, name);
    source.headers[name] = checked_text(content, name);
  }
}

}  // namespace

Recipe make_recipe(const Source& source, const CompileOptions& options, const DeviceState& device) {
  const Runtime& runtime = device.runtime;
  const CompileOptions& defaults = runtime.compile_defaults;
  const Configuration& configuration = runtime.services->configuration;
  const auto chosen = [&]<class T>(std::optional<T> CompileOptions::* option, std::type_identity_t<T> fallback) {
    return (options.*option).value_or((defaults.*option).value_or(fallback));
  };
  const auto flag = [&](std::optional<bool> CompileOptions::* option, const char* key, std::uint32_t bit) {
    return chosen(option, configuration.flag(key)) ? bit : 0;
  };

  const std::string name = source.name.empty() ? "source" : source.name;
  check_size(source.text, name);
  const Language language =
      chosen(&CompileOptions::language, detect_language(name, without_bom(source.text), device.info));
  const int optimization =
      chosen(&CompileOptions::optimization, static_cast<int>(configuration.number("compile.optimization")));
  if (optimization < 0 || optimization > 3) refuse("the optimization level is {}, but must be 0 to 3", optimization);
  sdk::Source built{.language = static_cast<tenon_language>(language),
                    .text = language <= Language::ptx ? checked_text(source.text, name) : source.text,
                    .name = name,
                    .optimization = static_cast<std::uint32_t>(optimization),
                    .flags = flag(&CompileOptions::fast_math, "compile.fast_math", TENON_COMPILE_FAST_MATH) |
                             flag(&CompileOptions::debug, "compile.debug", TENON_COMPILE_DEBUG) |
                             flag(&CompileOptions::line_info, "compile.line_info", TENON_COMPILE_LINE_INFO) |
                             flag(&CompileOptions::warnings_as_errors, "compile.warnings_as_errors",
                                  TENON_COMPILE_WARNINGS_AS_ERRORS),
                    .max_registers = chosen(&CompileOptions::max_registers, 0)};
  if (trim(built.text).empty()) refuse("{}: the source is empty", name);
  if (options.checked || defaults.checked) built.flags |= TENON_COMPILE_CHECKED;
  if (!options.entry.empty()) built.entries.push_back(options.entry);
  add_lists(built, defaults);
  add_lists(built, options);
  if (!source.directory.empty()) built.include_paths.push_back(absolute_path(source.directory));
  for (const CompileOptions* layer : {&options, &defaults}) {
    std::ranges::transform(layer->include_paths, std::back_inserter(built.include_paths), absolute_path);
  }
  return {std::move(built),
          chosen(&CompileOptions::timeout, std::chrono::seconds(configuration.number("compile.timeout"))),
          options.large_shared_memory || defaults.large_shared_memory};
}

}  // namespace detail

std::string to_string(Language language) {
  return std::array{"OpenCL C", "CUDA C++", "PTX", "cubin", "SPIR-V", "native"}.at(static_cast<std::size_t>(language));
}

Source Source::from_file(const std::string& path) {
  Source source(detail::read_file(detail::to_path(path), detail::max_source_bytes, ErrorKind::invalid_argument), path);
  source.directory = detail::to_text(detail::to_path(detail::absolute_path(path)).parent_path());
  return source;
}

}  // namespace tenon
