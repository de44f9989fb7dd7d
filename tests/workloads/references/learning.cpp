// Machine learning.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "workloads/references.hpp"

namespace tenon::workloads {
namespace {

Expected attention(const Inputs& in) {
  using Row = std::array<float, 64>;
  const auto queries = in.array<Row>("queries");
  const auto keys = in.array<Row>("keys");
  const auto values = in.array<Row>("values");
  const std::size_t length = in.integer("length");
  const double scale = in.real("scale");
  std::vector<double> out;
  for (std::size_t row = 0; row < queries.size(); ++row) {
    std::array<double, 64> sums{};
    double total = 0;
    for (std::size_t seen = row - (row % length); seen <= row; ++seen) {
      const double weight =
          std::exp(scale * std::inner_product(keys[seen].begin(), keys[seen].end(), queries[row].begin(), 0.0));
      total += weight;
      for (std::size_t d = 0; d < sums.size(); ++d) sums[d] += weight * values[seen][d];
    }
    for (const double sum : sums) out.push_back(sum / total);
  }
  return {"out", std::move(out)};
}

Expected conv_layer(const Inputs& in) {
  const auto image = in.array("in");
  const auto channels = in.integer("channels");
  const auto height = in.integer("height");
  const auto width = in.integer("width");
  const auto size = in.integer("size");
  const auto pad = in.integer("pad");
  auto weight = in.array("weights").begin();
  std::vector<double> out;
  for (const float bias : in.array("bias")) {
    std::vector<double> plane(height * width, bias);
    for (std::ptrdiff_t tap = 0; tap < channels * size * size; ++tap, ++weight) {
      const auto channel = tap / size / size;
      const auto dy = (tap / size % size) - pad;
      const auto dx = (tap % size) - pad;
      for (auto y = std::max(dy, {}); y < std::min(height, height + dy); ++y) {
        for (auto x = std::max(dx, {}); x < std::min(width, width + dx); ++x)
          plane[((y - dy) * width) + x - dx] += *weight * image[(((channel * height) + y) * width) + x];
      }
    }
    for (const double sum : plane) out.push_back(std::max(sum, 0.0));
  }
  return {"out", std::move(out)};
}

Expected kmeans(const Inputs& in) {
  const auto features = in.array("features");
  const auto centres = in.array("centres");
  const auto points = in.integer("points");
  const auto clusters = in.integer("clusters");
  const auto dimensions = in.integer("dimensions");
  std::vector<double> nearest;
  for (std::ptrdiff_t point = 0; point < points; ++point) {
    std::vector<double> distances(clusters);
    for (std::ptrdiff_t axis = 0; axis < dimensions; ++axis) {
      const double feature = features[(axis * points) + point];
      for (std::ptrdiff_t cluster = 0; cluster < clusters; ++cluster) {
        const double gap = feature - centres[(cluster * dimensions) + axis];
        distances[cluster] += gap * gap;
      }
    }
    nearest.push_back(static_cast<double>(std::ranges::min_element(distances) - distances.begin()));
  }
  return {"nearest", std::move(nearest), 0.0001};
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

Expected max_pool(const Inputs& in) {
  const auto planes = in.array("in");
  const auto height = in.integer("height");
  const auto width = in.integer("width");
  const auto size = in.integer("size");
  const auto stride = in.integer("stride");
  const auto pad = in.integer("pad");
  std::vector<double> out;
  for (auto plane = planes.begin(); plane != planes.end(); plane += height * width) {
    for (auto top = -pad; top + size <= height + pad; top += stride) {
      for (auto left = -pad; left + size <= width + pad; left += stride) {
        float best = -HUGE_VALF;
        for (auto y = std::max(top, {}); y < std::min(top + size, height); ++y) {
          for (auto x = std::max(left, {}); x < std::min(left + size, width); ++x)
            best = std::max(best, plane[(y * width) + x]);
        }
        out.push_back(best);
      }
    }
  }
  return {"out", std::move(out)};
}

Expected quantized_linear(const Inputs& in) {
  const auto packed = in.array<std::uint32_t>("packed");
  const auto scales = in.array("scales");
  const auto x = in.array("x");
  std::vector<double> y;
  for (std::size_t at = 0; at < 8 * packed.size();) {
    double sum = 0;
    for (const double value : x) {
      sum += (((packed[at / 8] >> (at % 8 * 4)) % 16) - 8.0) * scales[at / 32] * value;
      ++at;
    }
    y.push_back(sum);
  }
  return {"y", std::move(y)};
}

Expected softmax(const Inputs& in) {
  const auto columns = in.integer("columns");
  const double scale = in.real("scale");
  std::vector<double> out;
  for (const float value : in.array("in")) out.push_back(std::exp(scale * value));
  for (auto row = out.begin(); row != out.end(); row += columns) {
    const double sum = std::reduce(row, row + columns);
    for (double& value : std::span(row, columns)) value /= sum;
  }
  return {"out", std::move(out)};
}

}  // namespace

References learning_references() {
  return {{"attention", attention},   {"conv_layer", conv_layer}, {"kmeans", kmeans},
          {"layer_norm", layer_norm}, {"max_pool", max_pool},     {"quantized_linear", quantized_linear},
          {"softmax", softmax}};
}

}  // namespace tenon::workloads
