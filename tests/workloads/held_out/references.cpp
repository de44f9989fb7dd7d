#include "workloads/references.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

namespace tenon::workloads {
namespace {

Expected merge_sort(const Inputs& in) {
  const auto keys = in.array("keys");
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0U);
  for (auto run = order.begin(); run != order.end(); run += 256)
    std::ranges::sort(run, run + 256, {}, [&](std::uint32_t id) { return std::pair(keys[id], id); });
  return {"order", {order.begin(), order.end()}};
}

Expected bfs_step(const Inputs& in) {
  const auto levels = in.array<std::uint8_t>("levels");
  const auto degrees = in.array<std::uint8_t>("degrees");
  const auto edges = in.array<std::uint32_t>("edges");
  const auto nodes = in.integer("nodes");
  const auto slots = in.integer("slots");
  const auto depth = in.integer("depth");
  std::vector<double> parents(nodes, -1);
  for (std::ptrdiff_t node = 0; node < nodes; ++node) {
    if (levels[node] % 8 <= depth) continue;
    for (auto edge = degrees[node] % slots; edge >= 0; --edge) {
      const auto neighbour = edges[(edge * nodes) + node] % nodes;
      if (levels[neighbour] % 8 == depth) parents[node] = static_cast<double>(neighbour);
    }
  }
  return {"parents", std::move(parents)};
}

Expected lattice_boltzmann(const Inputs& in) {
  struct Direction {
    int x, y, opposite;
    double weight;
  };
  constexpr std::array<Direction, 9> directions{{{0, 0, 0, 4.0 / 9},
                                                 {1, 0, 3, 1.0 / 9},
                                                 {0, 1, 4, 1.0 / 9},
                                                 {-1, 0, 1, 1.0 / 9},
                                                 {0, -1, 2, 1.0 / 9},
                                                 {1, 1, 7, 1.0 / 36},
                                                 {-1, 1, 8, 1.0 / 36},
                                                 {-1, -1, 5, 1.0 / 36},
                                                 {1, -1, 6, 1.0 / 36}}};
  const auto now = in.array("now");
  const auto terrain = in.array<std::uint8_t>("terrain");
  const auto nx = in.integer("nx");
  const auto ny = in.integer("ny");
  const double omega = in.real("omega");
  std::vector<double> next(now.size());
  for (std::ptrdiff_t cell = 0; cell < nx * ny; ++cell) {
    std::array<double, 9> f{};
    double density = 0;
    double flow_x = 0;
    double flow_y = 0;
    for (std::ptrdiff_t q = 0; q < 9; ++q) {
      const Direction& to = directions[q];
      f[q] = now[(((q * ny) + (((cell / nx) - to.y + ny) % ny)) * nx) + ((cell - to.x + nx) % nx)];
      density += f[q];
      flow_x += to.x * f[q];
      flow_y += to.y * f[q];
    }
    const double ux = flow_x / density;
    const double uy = flow_y / density;
    for (std::ptrdiff_t q = 0; q < 9; ++q) {
      const Direction& to = directions[q];
      const double along = (to.x * ux) + (to.y * uy);
      const double equilibrium =
          to.weight * density * (1 + (3 * along) + (4.5 * along * along) - (1.5 * ((ux * ux) + (uy * uy))));
      next[(q * nx * ny) + cell] = terrain[cell] >= 240 ? f[to.opposite] : f[q] + (omega * (equilibrium - f[q]));
    }
  }
  return {"next", std::move(next)};
}

Expected dct8x8(const Inputs& in) {
  const auto image = in.array("in");
  const auto width = in.integer("width");
  std::array<std::array<double, 8>, 8> basis{};
  for (int k = 0; k < 8; ++k) {
    for (int n = 0; n < 8; ++n)
      basis[k][n] = std::sqrt(k == 0 ? 0.125 : 0.25) * std::cos(std::numbers::pi * (n + 0.5) * k / 8);
  }
  std::vector<double> out(image.begin(), image.end());
  for (double& pixel : out) pixel -= 0.5;
  const auto transform_line = [&](std::ptrdiff_t first, std::ptrdiff_t step) {
    std::array<double, 8> line{};
    for (int n = 0; n < 8; ++n) line[n] = out[first + (n * step)];
    for (int k = 0; k < 8; ++k)
      out[first + (k * step)] = std::inner_product(line.begin(), line.end(), basis[k].begin(), 0.0);
  };
  for (std::ptrdiff_t first = 0; first < std::ssize(out); first += 8) transform_line(first, 1);
  for (std::ptrdiff_t band = 0; band < std::ssize(out); band += 8 * width) {
    for (std::ptrdiff_t x = 0; x < width; ++x) transform_line(band + x, width);
  }
  return {"out", std::move(out)};
}

Expected bloom_filter(const Inputs& in) {
  const std::uint64_t bits = in.integer("bits");
  const std::uint64_t hashes = in.integer("hashes");
  std::vector<std::uint32_t> filter(bits / 32);
  for (std::uint64_t hash : in.array<std::uint64_t>("keys")) {
    for (const std::uint64_t factor : {0xff51afd7ed558ccdULL, 0xc4ceb9fe1a85ec53ULL, 1ULL})
      hash = (hash ^ (hash >> 33)) * factor;
    for (std::uint64_t k = 0; k < hashes; ++k) {
      const std::uint64_t bit = (hash + (k * ((hash >> 32) | 1))) % bits;
      filter[bit / 32] |= 1U << (bit % 32);
    }
  }
  return {"filter", {filter.begin(), filter.end()}};
}

Expected motion_search(const Inputs& in) {
  constexpr std::ptrdiff_t side = 16;
  const auto frame = in.array<std::uint8_t>("frame");
  const auto previous = in.array<std::uint8_t>("previous");
  const auto width = in.integer("width");
  const auto height = in.integer("height");
  std::vector<std::uint8_t> padded;
  for (auto y = -side / 2; y < height + (side / 2); ++y) {
    for (auto x = -side / 2; x < width + (side / 2); ++x)
      padded.push_back(previous[(std::clamp<std::ptrdiff_t>(y, 0, height - 1) * width) +
                                std::clamp<std::ptrdiff_t>(x, 0, width - 1)]);
  }
  std::vector<double> best;
  for (std::ptrdiff_t top = 0; top < height; top += side) {
    for (std::ptrdiff_t left = 0; left < width; left += side) {
      std::array<int, side * side> scores{};
      for (int shift = 0; shift < side * side; ++shift) {
        int sum = 0;
        for (auto y = top; y < top + side; ++y) {
          const auto moved = ((y + (shift / side)) * (width + side)) + left + (shift % side);
          for (std::ptrdiff_t x = 0; x < side; ++x) sum += std::abs(frame[(y * width) + left + x] - padded[moved + x]);
        }
        scores[shift] = (sum * 256) + shift;
      }
      best.push_back(std::ranges::min(scores));
    }
  }
  return {"best", std::move(best)};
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

Expected top_k(const Inputs& in) {
  const auto scores = in.array("scores");
  std::vector<int> columns(in.integer("columns"));
  std::vector<double> chosen;
  for (std::size_t row = 0; row < scores.size(); row += columns.size()) {
    std::iota(columns.begin(), columns.end(), 0);
    std::ranges::partial_sort(columns, columns.begin() + 8, {},
                              [&](int column) { return std::pair(-scores[row + column], column); });
    chosen.insert(chosen.end(), columns.begin(), columns.begin() + 8);
  }
  return {"chosen", std::move(chosen)};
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

}  // namespace

References held_out_references() {
  return {{"bfs_step", bfs_step},
          {"bloom_filter", bloom_filter},
          {"cholesky", cholesky},
          {"dct8x8", dct8x8},
          {"lattice_boltzmann", lattice_boltzmann},
          {"merge_sort", merge_sort},
          {"motion_search", motion_search},
          {"top_k", top_k},
          {"tridiagonal", tridiagonal}};
}

}  // namespace tenon::workloads
