// Linear algebra.
#include <cmath>
#include <cstdint>
#include <numeric>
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
  return {{"axpy", axpy},           {"cholesky", cholesky},   {"gemv", gemv},
          {"matmul_plain", matmul}, {"matmul_tiled", matmul}, {"spmv", spmv},
          {"tiny", axpy},           {"transpose", transpose}, {"tridiagonal", tridiagonal}};
}

}  // namespace tenon::workloads
