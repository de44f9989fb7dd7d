// Reports as JSON.
#include <cmath>
#include <nlohmann/json.hpp>

#include "reports.hpp"

namespace tenon::cli {
namespace {

using Json = nlohmann::ordered_json;

Json list_of(const auto& items, const auto& convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json or_null(const auto& optional) { return optional ? Json(*optional) : Json(); }

/// JSON has no numbers for what is not finite.
Json number_json(const Number& number) {
  return std::visit(
      [](auto value) -> Json {
        if (std::isfinite(value)) return value;
        return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
      },
      number);
}

Json json_of(const DeviceList& list) {
  return list_of(list.devices, [](const DeviceList::Entry& entry) {
    const DeviceInfo& info = entry.info;
    Json device;
    device["id"] = info.id;
    device["backend"] = info.backend;
    device["name"] = info.name;
    device["type"] = to_string(info.type);
    device["default"] = entry.is_default;
    device["vendor"] = info.vendor;
    device["driver"] = info.driver;
    device["architecture"] = info.architecture;
    device["uuid"] = info.uuid;
    device["languages"] = list_of(info.languages, [](Language language) { return to_string(language); });
    device["compute_units"] = info.compute_units;
    device["clock_mhz"] = info.clock_mhz;
    device["warp_width"] = info.warp_width;
    device["max_group_size"] = info.max_group_size;
    device["max_local"] = info.max_local;
    device["memory_bytes"] = info.memory_bytes;
    device["free_memory_bytes"] = or_null(entry.free_bytes);
    device["max_allocation_bytes"] = info.max_allocation_bytes;
    device["local_memory_bytes"] = info.local_memory_bytes;
    device["shares_host_memory"] = info.shares_host_memory;
    device["fp16"] = info.fp16;
    device["fp64"] = info.fp64;
    device["atomics_64"] = info.atomics_64;
    device["extensions"] = info.extensions;
    return device;
  });
}

Json json_of(const PluginList& list) {
  return list_of(list.plugins, [](const PluginInfo& plugin) {
    return Json{{"name", plugin.name},
                {"status", to_string(plugin.status)},
                {"reason", plugin.reason},
                {"devices", plugin.device_count},
                {"abi", plugin.abi},
                {"rank", plugin.rank},
                {"manifest", plugin.manifest},
                {"library", plugin.library},
                {"description", plugin.description}};
  });
}

Json json_value(const Setting& setting) {
  const bool is_text = setting.type == SettingType::string || setting.type == SettingType::string_list;
  Json values =
      list_of(setting.values, [&](const std::string& text) { return is_text ? Json(text) : Json::parse(text); });
  if (setting.type == SettingType::integer_list || setting.type == SettingType::string_list) return values;
  return values.empty() ? Json() : values.front();
}

Json json_of(const SettingList& list) {
  return list_of(list.settings, [](const Setting& setting) {
    return Json{{"key", setting.key},
                {"value", json_value(setting)},
                {"origin", setting.origin},
                {"description", setting.description}};
  });
}

Json json_of(const CheckedFile& checked) {
  return {{"file", checked.file}, {"valid", true}, {"remarks", checked.remarks}};
}

Json json_of(const CacheReport& report) {
  const CacheInfo& cache = report.cache;
  Json object{{"directory", cache.directory},
              {"entries", cache.entries},
              {"bytes", cache.bytes},
              {"max_bytes", cache.max_bytes},
              {"problem", cache.problem}};
  if (report.removed) object["removed"] = *report.removed;
  return object;
}

Json json_of(const Diagnosis& diagnosis) {
  return list_of(diagnosis.findings, [](const Finding& finding) {
    return Json{{"status", finding.status},
                {"subject", finding.subject},
                {"detail", finding.detail},
                {"advice", finding.advice}};
  });
}

Json json_of(const BenchReport& report) {
  return list_of(report.devices, [](const BenchReport::Entry& entry) {
    Json object{{"device", entry.device.id}, {"name", entry.device.name}};
    if (!entry.error.empty()) {
      object["error"] = entry.error;
      return object;
    }
    object["bandwidth_gb_s"] = entry.bandwidth_gb_s;
    object["upload_gb_s"] = entry.upload_gb_s;
    object["download_gb_s"] = entry.download_gb_s;
    object["float_gflops"] = entry.float_gflops;
    object["launch_us"] = entry.launch_us;
    object["queued_launch_us"] = entry.queued_launch_us;
    return object;
  });
}

Json json_of(const RunReport::Comparison& comparison) {
  Json differences = Json::object();
  for (const auto& [name, difference] : comparison.differences) {
    differences[name] = {{"count", difference.count},
                         {"index", difference.index},
                         {"values", Json::array({number_json(difference.first), number_json(difference.second)})}};
  }
  return {{"device", comparison.device}, {"match", differences.empty()}, {"differences", differences}};
}

Json json_of(const RunReport& report) {
  Json object{{"kernel", report.kernel},     {"device", report.device.id},    {"compile_us", report.compile_us},
              {"first_us", report.first_us}, {"median_us", report.median_us}, {"repeat", report.repeat}};
  // Adding a key may copy the values so far, so the large ones come last, once every key is there.
  if (report.comparison) object["compare"] = json_of(*report.comparison);
  Json& buffers = object["buffers"] = Json::object();
  for (const RunReport::Printed& buffer : report.buffers) buffers[buffer.name] = nullptr;
  for (const auto& [name, layout, content] : report.buffers) {
    Json& list = buffers[name] = Json::array();
    layout.for_each_number(std::span(content), [&](const ScalarTraits& type, const std::byte* at) {
      list.push_back(number_json(load_number(type, at)));
    });
  }
  return object;
}

}  // namespace

std::string to_json(const Report& report) {
  const Json json = std::visit([](const auto& one) { return json_of(one); }, report);
  const int indent = std::holds_alternative<RunReport>(report) ? -1 : 2;
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Diagnosis diagnosis_from_json(const std::string& text) {
  Diagnosis diagnosis;
  for (const Json& finding : Json::parse(text)) {
    diagnosis.findings.push_back(
        {finding.at("status"), finding.at("subject"), finding.at("detail"), finding.at("advice")});
  }
  return diagnosis;
}

}  // namespace tenon::cli
