#include "workloads/references.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <span>

namespace tenon::workloads {
namespace {

Expected radix_sort(const Inputs& in) {
  const auto keys = in.array<std::uint32_t>("keys");
  const auto low_bits = [mask = (1U << in.integer("bits")) - 1](double key) {
    return static_cast<std::uint32_t>(key) & mask;
  };
  std::vector<double> sorted(keys.begin(), keys.end());
  for (auto run = sorted.begin(); run != sorted.end(); run += 256) {
    std::multimap<std::uint32_t, double> in_order;
    for (const double key : std::span(run, 256)) in_order.emplace(low_bits(key), key);
    std::ranges::transform(in_order, run, [](const auto& entry) { return entry.second; });
  }
  return {"sorted", std::move(sorted)};
}

Expected spread_labels(const Inputs& in) {
  const auto labels = in.array<std::uint32_t>("labels");
  const auto degrees = in.array<std::uint8_t>("degrees");
  const auto edges = in.array<std::uint32_t>("edges");
  const std::size_t slots = in.integer("slots");
  std::vector<double> next(labels.size());
  for (std::size_t node = 0; node < labels.size(); ++node) {
    for (const std::uint32_t edge : edges.subspan(node * slots, degrees[node] % slots)) {
      const std::size_t neighbour = edge % labels.size();
      if (labels[node] > labels[neighbour]) next[neighbour] = std::max<double>(next[neighbour], labels[node]);
    }
  }
  return {"next", std::move(next)};
}

Expected median(const Inputs& in) {
  const auto image = in.array<std::uint8_t>("in");
  const auto width = in.integer("width");
  const auto height = in.integer("height");
  std::vector<double> out;
  for (std::ptrdiff_t pixel = 0; pixel < width * height; ++pixel) {
    std::array<std::uint8_t, 9> window{};
    for (std::ptrdiff_t k = 0; k < 9; ++k) {
      const auto row = std::clamp<std::ptrdiff_t>((pixel / width) + (k / 3) - 1, 0, height - 1);
      window[k] = image[(row * width) + std::clamp<std::ptrdiff_t>((pixel % width) + (k % 3) - 1, 0, width - 1)];
    }
    std::ranges::nth_element(window, window.begin() + 4);
    out.push_back(window[4]);
  }
  return {"out", std::move(out)};
}

Expected layer_norm(const Inputs& in) {
  const auto x = in.array("in");
  const auto gain = in.array("gain");
  const auto bias = in.array("bias");
  const auto columns = static_cast<double>(gain.size());
  std::vector<double> out;
  for (std::size_t start = 0; start < x.size(); start += gain.size()) {
    const auto row = x.subspan(start, gain.size());
    const double mean = std::accumulate(row.begin(), row.end(), 0.0) / columns;
    const double variance = (std::inner_product(row.begin(), row.end(), row.begin(), 0.0) / columns) - (mean * mean);
    for (std::size_t i = 0; i < row.size(); ++i)
      out.push_back(((row[i] - mean) / std::sqrt(variance + 1e-5) * gain[i]) + bias[i]);
  }
  return {"out", std::move(out)};
}

Expected crc32(const Inputs& in) {
  const auto messages = in.array<std::uint8_t>("messages");
  const std::size_t length = in.integer("length");
  std::vector<double> sums;
  for (std::size_t start = 0; start < messages.size(); start += length) {
    std::uint32_t crc = ~0U;
    for (const std::uint8_t byte : messages.subspan(start, length)) {
      crc ^= byte;
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xedb88320);
    }
    sums.push_back(~crc);
  }
  return {"sums", std::move(sums)};
}

Expected pendulum(const Inputs& in) {
  const auto steps = in.integer("steps");
  const double dt = in.array<double>("dt")[0];
  const auto pull = [](double angle, double speed) { return -std::sin(angle) - (0.1 * speed); };
  std::vector<double> angles;
  for (const double start : in.array<double>("start")) {
    double angle = 3 * start;
    double speed = 0;
    for (std::ptrdiff_t step = 0; step < steps; ++step) {
      const double half_speed = speed + (dt / 2 * pull(angle, speed));
      speed += dt * pull(angle + (dt / 2 * speed), half_speed);
      angle += dt * half_speed;
    }
    angles.push_back(angle);
  }
  return {"angles", std::move(angles)};
}

}  // namespace

References held_out_references() {
  return {{"crc32", crc32},       {"layer_norm", layer_norm}, {"median", median},
          {"pendulum", pendulum}, {"radix_sort", radix_sort}, {"spread_labels", spread_labels}};
}

}  // namespace tenon::workloads
