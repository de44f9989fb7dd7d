#include <algorithm>
#include <cmath>
#include <format>
#include <ostream>

#include "report.hpp"

namespace tenon::bench {
namespace {

constexpr int line_height = 18;
constexpr int names_end = 210;
constexpr double level = 380;  ///< Where a speedup of 1 lies.
constexpr double per_doubling = 60;

std::string escaped(const std::string& text) {
  std::string result;
  for (const char letter : text) result += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : std::string(1, letter);
  return result;
}

std::string bar(int y, const std::string& name, double speedup) {
  const double end = level + (per_doubling * std::clamp(std::log2(speedup), -2.75, 7.5));
  return std::format(R"(<text x="{}" y="{}" text-anchor="end">{}</text>)"
                     R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="12" fill="{}"/>)"
                     R"(<text x="{:.1f}" y="{}">{:.2f}x</text>)"
                     "\n",
                     names_end, y, escaped(name), std::min(level, end), y - 10, std::max(1.0, std::abs(end - level)),
                     speedup >= 1 ? "#2a7ab0" : "#d9622b", std::max(level, end) + 5, y, speedup);
}

}  // namespace

void write_chart(std::ostream& out, const Report& report) {
  std::string body;
  int y = line_height;
  for (const Table& table : report.tables) {
    const auto mean = table.geometric_mean();
    if (!mean) continue;
    y += 2 * line_height;
    body += std::format("<text x=\"10\" y=\"{}\" font-weight=\"bold\">{}</text>\n", y, escaped(table.title));
    for (const Row& row : table.rows) body += bar(y += line_height, row.name, row.speedup().value_or(1));
    if (table.rows.size() > 1) body += bar(y += line_height, "geometric mean", *mean);
  }
  std::print(out,
             R"(<svg xmlns="http://www.w3.org/2000/svg" width="900" height="{}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
<text x="10" y="20">Tenon's speedup over the best peer, on a logarithmic scale</text>
{}</svg>
)",
             y + line_height, body);
}

}  // namespace tenon::bench
