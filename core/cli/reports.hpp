// What each command finds out, and the two forms in which it is printed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <tenon/engine.hpp>
#include <variant>
#include <vector>

#include "compare.hpp"
#include "layout.hpp"

namespace tenon::cli {

struct DeviceList {
  struct Entry {
    DeviceInfo info;
    std::optional<std::uint64_t> free_bytes;
    bool is_default = false;
  };
  std::vector<Entry> devices;
};

struct PluginList {
  std::vector<PluginInfo> plugins;
};

struct SettingList {
  std::vector<Setting> settings;
};

struct CheckedFile {
  std::string file;
  std::vector<std::string> remarks;
};

struct CacheReport {
  CacheInfo cache;
  std::optional<std::uint64_t> removed;
};

struct Finding {
  std::string status;  ///< "ok", "absent" or "problem".
  std::string subject;
  std::string detail;
  std::string advice;
};

struct Diagnosis {
  std::vector<Finding> findings;
};

struct BenchReport {
  struct Entry {
    DeviceInfo device;
    double bandwidth_gb_s = 0;
    double upload_gb_s = 0;
    double download_gb_s = 0;
    double float_gflops = 0;
    double launch_us = 0;
    double queued_launch_us = 0;
    std::string error;  ///< Why it has no figures.
  };
  std::vector<Entry> devices;
};

struct RunReport {
  struct Printed {
    std::string name;
    Layout layout;
    std::vector<std::byte> content;
  };
  struct Comparison {
    std::string device;
    std::vector<std::pair<std::string, Difference>> differences;
  };

  std::string kernel;
  DeviceInfo device;
  double compile_us = 0;
  double first_us = 0;
  double median_us = 0;  ///< Of the further runs. With none, it is `first_us`.
  std::uint64_t repeat = 0;
  std::vector<Printed> buffers;
  std::optional<Comparison> comparison;
};

using Report =
    std::variant<DeviceList, PluginList, SettingList, CheckedFile, CacheReport, Diagnosis, BenchReport, RunReport>;

std::string to_text(const Report& report);
std::string to_json(const Report& report);
/// Reads back what `to_json` made of a Diagnosis.
Diagnosis diagnosis_from_json(const std::string& text);

}  // namespace tenon::cli
