// Reports for people to read.

#include <array>
#include <charconv>
#include <cmath>
#include <format>

#include "reports.hpp"
#include "support.hpp"

namespace tenon::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// The last cell of a row may have several lines, and does not widen its column.
std::string table(const Rows& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string start;
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      start += std::format("{:{}}", row[column], widths[column] + 2);
    }
    for (const std::string_view line : split(trim(row.back()), '\n')) {
      text.append(start).append(line);
      text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
      start.assign(start.size(), ' ');
    }
  }
  return text;
}

constexpr std::array size_units{"B", "KiB", "MiB", "GiB", "TiB"};

std::string rounded_size(std::uint64_t bytes) {
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < size_units.size(); ++unit) amount /= 1024;
  return std::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, size_units.at(unit));
}

/// As a configuration file would give it.
std::string exact_size(std::uint64_t bytes) {
  std::size_t unit = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < size_units.size(); bytes /= 1024) ++unit;
  return std::format("{}{}", bytes, unit == 0 ? "" : size_units.at(unit));
}

std::string duration(double microseconds) {
  return microseconds < 1e3 ? std::format("{:.2f} us", microseconds) : std::format("{:.2f} ms", microseconds / 1e3);
}

std::string number_text(const Number& number) {
  const auto text_of = []<class T>(T value) {
    if constexpr (std::floating_point<T>) {
      // The shortest form of 100000 would be 1e+05.
      if (std::array<char, 32> digits{}; std::abs(value) >= T(1e-4) && std::abs(value) < T(1e16))
        return std::string(
            digits.data(),
            std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::fixed).ptr);
    }
    return std::format("{}", value);
  };
  return std::visit(text_of, number);
}

std::string describe(const DeviceList& list) {
  Rows rows{{"DEVICE", "TYPE", "UNITS", "MEMORY", "NAME"}};
  for (const auto& [info, free_bytes, is_default] : list.devices) {
    rows.push_back({info.id, to_string(info.type), std::to_string(info.compute_units), rounded_size(info.memory_bytes),
                    info.name + (is_default ? "  (default)" : "")});
  }
  return list.devices.empty() ? "" : table(rows);
}

std::string describe(const PluginList& list) {
  Rows rows{{"PLUGIN", "STATUS", "DEVICES", "ABI", "MANIFEST"}};
  for (const PluginInfo& plugin : list.plugins) {
    rows.push_back({plugin.name, to_string(plugin.status), std::to_string(plugin.device_count), plugin.abi,
                    plugin.manifest + '\n' + plugin.reason});
  }
  return list.plugins.empty() ? "" : table(rows);
}

std::string value_of(const Setting& setting) {
  if (setting.type == SettingType::integer_list || setting.type == SettingType::string_list) {
    return std::format("{::}", setting.values);
  }
  if (setting.values.empty()) return "(unset)";
  return setting.type == SettingType::size ? exact_size(parse_count(setting.values.front())) : setting.values.front();
}

std::string describe(const SettingList& list) {
  Rows rows{{"SETTING", "VALUE", "FROM"}};
  for (const Setting& setting : list.settings) rows.push_back({setting.key, value_of(setting), setting.origin});
  return table(rows);
}

std::string describe(const CheckedFile& checked) {
  std::string text = checked.file + " is valid\n";
  for (const std::string& remark : checked.remarks) text += remark + '\n';
  return text;
}

std::string describe(const CacheReport& report) {
  const CacheInfo& cache = report.cache;
  Rows rows{{"directory", cache.directory},
            {"entries", std::to_string(cache.entries)},
            {"size", rounded_size(cache.bytes) + " of " + rounded_size(cache.max_bytes)}};
  if (report.removed) rows.push_back({"removed", std::to_string(*report.removed)});
  if (!cache.problem.empty()) rows.push_back({"not in use", cache.problem});
  return table(rows);
}

std::string describe(const Diagnosis& diagnosis) {
  Rows rows;
  for (const auto& [status, subject, detail, advice] : diagnosis.findings) {
    rows.push_back({status, subject, std::format("{}\n{}", trim(detail), advice)});
  }
  return table(rows);
}

std::string describe(const BenchReport& report) {
  Rows rows{{"DEVICE", "BANDWIDTH", "UPLOAD", "DOWNLOAD", "FLOAT", "LAUNCH+WAIT", "QUEUED LAUNCH", "NAME"}};
  const auto rate = [](double gigabytes) { return std::format("{:.1f} GB/s", gigabytes); };
  for (const BenchReport::Entry& entry : report.devices) {
    if (!entry.error.empty()) {
      rows.push_back({entry.device.id, "failed"});
      continue;
    }
    rows.push_back({entry.device.id, rate(entry.bandwidth_gb_s), rate(entry.upload_gb_s), rate(entry.download_gb_s),
                    std::format("{:.1f} GFLOP/s", entry.float_gflops), duration(entry.launch_us),
                    duration(entry.queued_launch_us), entry.device.name});
  }
  return table(rows);
}

/// A vector or a struct has brackets of its own, so that the list can be given back as an argument.
void append_buffer(std::string& text, const RunReport::Printed& buffer) {
  const std::size_t per_element = buffer.layout.numbers();
  std::size_t index = 0;
  text += buffer.name + " = [";
  buffer.layout.for_each_number(std::span(buffer.content), [&](const ScalarTraits& type, const std::byte* at) {
    if (index > 0) text += ", ";
    if (per_element > 1 && index % per_element == 0) text += '[';
    text += number_text(load_number(type, at));
    ++index;
    if (per_element > 1 && index % per_element == 0) text += ']';
  });
  text += "]\n";
}

std::string describe(const RunReport& report) {
  std::string text;
  for (const RunReport::Printed& buffer : report.buffers) append_buffer(text, buffer);
  text += std::format("{} on {}: compiled in {}, ran in {}", report.kernel, report.device.id,
                      duration(report.compile_us), duration(report.first_us));
  if (report.repeat > 0) text += std::format(", then {} (median of {})", duration(report.median_us), report.repeat);
  text += '\n';
  if (!report.comparison) return text;
  const auto& [other, differences] = *report.comparison;
  if (differences.empty()) text += other + " gives the same results\n";
  for (const auto& [name, difference] : differences) {
    text += std::format("{} differs in {} number(s); {}[{}] is {} on {} and {} on {}\n", name, difference.count, name,
                        difference.index, number_text(difference.first), report.device.id,
                        number_text(difference.second), other);
  }
  return text;
}

}  // namespace

std::string to_text(const Report& report) {
  return std::visit([](const auto& one) { return describe(one); }, report);
}

}  // namespace tenon::cli
