// `tenon doctor`: tries every part of the installation, each plugin in a process of its own.

#include <format>
#include <numeric>
#include <tenon/error.hpp>

#include "commands.hpp"
#include "platform.hpp"
#include "support.hpp"

namespace tenon::cli {
namespace {

using Findings = std::vector<Finding>;

constexpr std::pair<Language, const char*> trial_kernels[] = {
    {Language::opencl_c, "__kernel void trial(__global int* out) { out[get_global_id(0)] = get_global_id(0); }"},
    {Language::cuda, "__global__ void trial(int* out) { out[threadIdx.x] = threadIdx.x; }"}};

Finding try_kernel(const Engine& engine, const Device& device, Language language, const char* source) {
  const std::string subject = device.info().name + ", " + to_string(language);
  try {
    std::vector<int> expected(8);
    std::iota(expected.begin(), expected.end(), 0);
    std::vector<int> found(expected.size());
    const Kernel kernel = engine.compile(source, {.device = device.id(), .language = language});
    engine.execute(kernel, {.global = found.size(), .local = found.size(), .device = device.id()}, found);
    if (found != expected) return {"problem", device.id(), subject + ": a test kernel gave a wrong result"};
    return {"ok", device.id(), subject + ": a test kernel ran"};
  } catch (const Error& error) {
    return {error.kind() == ErrorKind::unavailable ? "absent" : "problem", device.id(), subject + ": " + error.what()};
  }
}

std::string switch_of(const PluginInfo& plugin) { return "backends." + plugin.name + ".enabled"; }

Finding finding_for(const PluginInfo& plugin) {
  switch (plugin.status) {
    case PluginStatus::ready:
      return {"ok", plugin.name, std::format("{} device(s), from {}", plugin.device_count, plugin.library)};
    case PluginStatus::disabled:
      return {"absent", plugin.name, plugin.reason, "`tenon config` shows the file and line that set it"};
    case PluginStatus::failed:
      return {"problem", plugin.name, plugin.reason,
              "reinstall the plugin or its driver, or remove " + plugin.manifest};
    default:
      return {"absent", plugin.name, plugin.reason};
  }
}

/// A plugin that does not survive the probe is switched off in `survivors`.
Findings examine(const PluginInfo& plugin, Seconds limit, EngineOptions& survivors) {
  if (plugin.status != PluginStatus::not_loaded) return {finding_for(plugin)};
  const auto [output, failure] = platform::run_self({"probe", "--json", "--", plugin.name}, limit);
  if (failure.empty() && !output.empty()) return diagnosis_from_json(output).findings;
  survivors.settings.push_back({switch_of(plugin), "false"});
  return {{"problem", plugin.name,
           std::format("a process that used {} {}", plugin.library, failure.empty() ? "exited early" : failure),
           "reinstall the plugin or its driver, or set " + switch_of(plugin) + " to false"}};
}

void add_missing_plugins(const Engine& engine, Findings& findings) {
  const std::vector<PluginInfo> installed = engine.plugins();
  for (const std::string name : {TENON_BUNDLED_PLUGINS}) {
    if (std::ranges::contains(installed, name, &PluginInfo::name)) continue;
    findings.push_back({"absent", name, std::format("no manifest for it is in {:n:}", engine.plugin_directories()),
                        "install tenon-plugin-" + name + ", or add its folder to TENON_PLUGIN_PATH"});
  }
}

Finding examine_compiler(const RuntimeInfo& runtime) {
  if (!runtime.compiler.empty()) return {"ok", "compiler", runtime.compiler};
  return {"absent", "compiler", "only drivers' own compilers can build kernels", "install tenon-compiler"};
}

Finding examine_cache(const CacheInfo& cache) {
  if (cache.problem.empty()) return {"ok", "cache", std::format("{} entries in {}", cache.entries, cache.directory)};
  return {"absent", "cache", "kernels compile at every start: " + cache.problem,
          "it needs cache.enabled, and a cache.directory or TENON_CACHE_DIR that only you can write"};
}

Finding examine_default(const Engine& engine) {
  try {
    return {"ok", "default device", engine.device().id()};
  } catch (const Error& error) {
    return {"problem", "default device", error.what()};
  }
}

Findings examine_all(Seconds limit) {
  const Engine engine({.settings = {{"log.level", "off"}}});
  Findings findings{{"ok", "configuration", "valid"}};
  EngineOptions survivors{.settings = {{"log.level", "off"}}};
  for (const PluginInfo& plugin : engine.plugins()) {
    std::ranges::move(examine(plugin, limit, survivors), std::back_inserter(findings));
  }
  add_missing_plugins(engine, findings);
  const Engine safe(survivors);
  findings.insert(findings.end(),
                  {examine_compiler(safe.info()), examine_cache(safe.cache_info()), examine_default(safe)});
  return findings;
}

}  // namespace

Outcome doctor(Seconds limit) {
  Findings findings;
  try {
    findings = examine_all(limit);
  } catch (const ConfigurationError& error) {
    findings = {{"problem", "configuration", error.what(), "nothing else can be examined until this is corrected"}};
  }
  const auto problems = std::ranges::count(findings, "problem", &Finding::status);
  return {Diagnosis{findings}, problems == 0 ? "" : std::format("found {} problem(s)", problems)};
}

Outcome probe(const std::string& plugin) {
  // A cached kernel would hide a compiler that is broken.
  const Engine engine({.settings = {{"cache.enabled", "false"}, {"log.level", "off"}}});
  const PluginInfo info = engine.probe(plugin);
  Findings findings{finding_for(info)};
  for (std::size_t index = 0; index < info.device_count; ++index) {
    const Device device = engine.device(std::format("{}:{}", plugin, index));
    for (const auto& [language, source] : trial_kernels) {
      if (!std::ranges::contains(device.info().languages, language)) continue;
      findings.push_back(try_kernel(engine, device, language, source));
    }
  }
  return {Diagnosis{findings}};
}

}  // namespace tenon::cli
