// Linear algebra, and the layers and clustering that are built on it.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "workloads/references.hpp"

namespace tenon::workloads {
namespace {

Expected axpy(const Inputs& in) {
  const auto x = in.array("x");
  const auto y = in.array("y");
  const double a = in.real("a");
  std::vector<double> result(y.size());
  for (std::size_t i = 0; i < y.size(); ++i) result[i] = y[i] + (a * x[i]);
  return {"y", std::move(result)};
}

Expected cholesky(const Inputs& in) {
  constexpr std::ptrdiff_t n = 32;
  const auto matrices = in.array("matrices");
  const double ridge = in.real("ridge");
  std::vector<double> factors(matrices.size());
  for (std::ptrdiff_t base = 0; base < std::ssize(factors); base += n * n) {
    for (std::ptrdiff_t i = 0; i < n; ++i) {
      double* row = &factors[base + (i * n)];
      for (std::ptrdiff_t j = 0; j <= i; ++j) {
        const double* other = &factors[base + (j * n)];
        const double rest = matrices[base + (i * n) + j] - std::inner_product(row, row + j, other, 0.0);
        row[j] = i == j ? std::sqrt(rest + ridge) : rest / other[j];
      }
    }
  }
  return {"factors", std::move(factors)};
}

Expected gemv(const Inputs& in) {
  const auto a = in.array("a");
  const auto x = in.array("x");
  std::vector<double> y;
  for (auto row = a.begin(); row != a.end(); row += std::ssize(x))
    y.push_back(std::inner_product(x.begin(), x.end(), row, 0.0));
  return {"y", std::move(y)};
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

Expected matmul(const Inputs& in) {
  const auto a = in.array("a");
  const auto b = in.array("b");
  const auto n = in.integer("n");
  std::vector<double> c(a.size());
  for (std::ptrdiff_t row = 0; row < n; ++row) {
    for (std::ptrdiff_t k = 0; k < n; ++k) {
      const double factor = a[(row * n) + k];
      for (std::ptrdiff_t column = 0; column < n; ++column) c[(row * n) + column] += factor * b[(k * n) + column];
    }
  }
  return {"c", std::move(c)};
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

Expected spmv(const Inputs& in) {
  const auto values = in.array("values");
  const auto columns = in.array<std::uint32_t>("columns");
  const auto lengths = in.array<std::uint8_t>("lengths");
  const auto x = in.array("x");
  const auto width = in.integer("width");
  std::vector<double> y(lengths.size());
  for (std::ptrdiff_t row = 0; row < std::ssize(y); ++row) {
    for (auto entry = row * width; entry <= (row * width) + (lengths[row] % width); ++entry)
      y[row] += values[entry] * x[columns[entry] % y.size()];
  }
  return {"y", std::move(y)};
}

Expected transpose(const Inputs& in) {
  const auto matrix = in.array("in");
  const auto n = in.integer("n");
  std::vector<double> out(matrix.size());
  for (std::ptrdiff_t i = 0; i < n * n; ++i) out[i] = matrix[(i % n * n) + (i / n)];
  return {"out", std::move(out)};
}

Expected tridiagonal(const Inputs& in) {
  const auto lower = in.array<double>("lower");
  const auto diagonal = in.array<double>("diagonal");
  const auto upper = in.array<double>("upper");
  const auto right = in.array<double>("right");
  const auto systems = in.integer("systems");
  const double shift = in.array<double>("shift")[0];
  std::vector<double> pivots(diagonal.begin(), diagonal.end());
  for (double& pivot : pivots) pivot += shift;
  std::vector<double> x(right.begin(), right.end());
  for (auto at = systems; at < std::ssize(x); ++at) {
    const double factor = lower[at] / pivots[at - systems];
    pivots[at] -= factor * upper[at - systems];
    x[at] -= factor * x[at - systems];
  }
  for (auto at = std::ssize(x) - 1; at >= 0; --at) {
    if (at + systems < std::ssize(x)) x[at] -= upper[at] * x[at + systems];
    x[at] /= pivots[at];
  }
  return {"x", std::move(x)};
}

}  // namespace

References algebra_references() {
  return {{"axpy", axpy},           {"cholesky", cholesky},     {"gemv", gemv},
          {"kmeans", kmeans},       {"layer_norm", layer_norm}, {"matmul_plain", matmul},
          {"matmul_tiled", matmul}, {"softmax", softmax},       {"spmv", spmv},
          {"tiny", axpy},           {"transpose", transpose},   {"tridiagonal", tridiagonal}};
}

}  // namespace tenon::workloads
