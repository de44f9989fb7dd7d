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

using Triple = std::array<double, 3>;

double dot(const Triple& a, const Triple& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

Triple add_scaled(const Triple& a, double scale, const Triple& b) {
  return {a[0] + (scale * b[0]), a[1] + (scale * b[1]), a[2] + (scale * b[2])};
}

Triple unit(const Triple& a) { return add_scaled({}, 1 / std::sqrt(dot(a, a)), a); }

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

/// The matrix has so few bits that nothing is rounded before the end.
Expected warp_affine(const Inputs& in) {
  const auto image = in.array<std::array<std::uint8_t, 4>>("in");
  const auto matrix = in.array<std::array<float, 3>>("matrix");
  const auto width = in.integer("width");
  const auto height = in.integer("height");
  std::vector<double> out;
  for (std::ptrdiff_t pixel = 0; pixel < width * height; ++pixel) {
    const auto [row, column] = std::div(pixel, width);
    const Triple at{static_cast<double>(column), static_cast<double>(row), 1};
    const double x = dot(at, {matrix[0][0], matrix[0][1], matrix[0][2]});
    const double y = dot(at, {matrix[1][0], matrix[1][1], matrix[1][2]});
    std::array<double, 4> colour{};
    for (int corner = 0; corner < 4; ++corner) {
      const int from_x = static_cast<int>(std::floor(x)) + (corner % 2);
      const int from_y = static_cast<int>(std::floor(y)) + (corner / 2);
      if (from_x < 0 || from_y < 0 || from_x >= width || from_y >= height) continue;
      const double weight = (1 - std::abs(x - from_x)) * (1 - std::abs(y - from_y));
      for (int channel = 0; channel < 4; ++channel)
        colour[channel] += weight * image[(from_y * width) + from_x][channel];
    }
    for (const double channel : colour) out.push_back(std::rint(channel));
  }
  return {"out", std::move(out)};
}

Expected nv12_to_rgb(const Inputs& in) {
  const auto luma = in.array<std::uint8_t>("luma");
  const auto chroma = in.array<std::array<std::uint8_t, 2>>("chroma");
  const auto width = in.integer("width");
  const auto height = in.integer("height");
  std::vector<double> rgb;
  rgb.reserve(3 * luma.size());
  for (std::ptrdiff_t y = 0; y < height; ++y) {
    for (std::ptrdiff_t x = 0; x < width; ++x) {
      const auto [u, v] = chroma[((y / 2 * width) + x) / 2];
      for (const int tint : {409 * (v - 128), (-100 * (u - 128)) - (208 * (v - 128)), 516 * (u - 128)})
        rgb.push_back(std::clamp(((298 * (luma[(y * width) + x] - 16)) + tint + 128) / 256, 0, 255));
    }
  }
  return {"rgb", std::move(rgb)};
}

Expected ray_trace(const Inputs& in) {
  struct Sphere {
    Triple centre;
    double radius;
  };
  std::vector<Sphere> spheres;
  for (const auto [x, y, z, size] : in.array<std::array<float, 4>>("spheres"))
    spheres.push_back({{x, y, z}, size * in.real("radius_scale")});
  const auto first_hit = [&](const Triple& origin, const Triple& direction, const Sphere* ignored) {
    std::pair<double, const Sphere*> first{HUGE_VAL, nullptr};
    for (const Sphere& sphere : spheres) {
      const Triple gap = add_scaled(sphere.centre, -1, origin);
      const double along = dot(gap, direction);
      const double depth = (sphere.radius * sphere.radius) - dot(gap, gap) + (along * along);
      if (depth < 0 || &sphere == ignored) continue;
      if (const double t = along - std::sqrt(depth); t > 1e-3) first = std::min(first, {t, &sphere});
    }
    return first;
  };
  const auto width = static_cast<int>(in.integer("width"));
  const auto height = static_cast<int>(in.integer("height"));
  constexpr Triple eye{0.5, 0.5, -1};
  std::vector<double> image;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Triple direction = unit({(x - (0.5 * width)) / width, (y - (0.5 * height)) / width, 1});
      double light = 0;
      if (const auto [t, sphere] = first_hit(eye, direction, nullptr); sphere != nullptr) {
        const Triple point = add_scaled(eye, t, direction);
        const Triple to_lamp = unit(add_scaled({2, 3, -2}, -1, point));
        const double facing = std::max(dot(unit(add_scaled(point, -1, sphere->centre)), to_lamp), 0.0);
        light = first_hit(point, to_lamp, sphere).second == nullptr ? 0.1 + (0.9 * facing) : 0.1;
      }
      image.push_back(std::round(255 * std::pow(light, 1 / 2.2)));
    }
  }
  return {"image", std::move(image), 0.005};
}

Expected monte_carlo(const Inputs& in) {
  const auto steps = static_cast<int>(in.integer("steps"));
  const double spot = in.real("spot");
  const double strike = in.real("strike");
  const double rate = in.real("rate");
  const double volatility = in.real("vol");
  const double dt = in.real("years") / steps;
  std::vector<double> payoffs;
  for (const std::uint32_t seed : in.array<std::uint32_t>("seeds")) {
    auto uniform = [state = seed | 1]() mutable {
      state ^= state << 13;
      state ^= state >> 17;
      state ^= state << 5;
      return ((state >> 8) + 1) * 0x1p-24;
    };
    double growth = 0;
    double sum = 0;
    for (int step = 0; step < steps; ++step) {
      const double spread = volatility * std::sqrt(-2 * dt * std::log(uniform()));
      growth += ((rate - (volatility * volatility / 2)) * dt) + (spread * std::cos(2 * std::numbers::pi * uniform()));
      sum += spot * std::exp(growth);
    }
    payoffs.push_back(std::exp(-rate * dt * steps) * std::max((sum / steps) - strike, 0.0));
  }
  return {"payoffs", std::move(payoffs)};
}

Expected binomial_tree(const Inputs& in) {
  constexpr int steps = 255;
  const auto spots = in.array<double>("spots");
  const auto strikes = in.array<double>("strikes");
  const double dt = in.array<double>("years")[0] / steps;
  const double move = in.array<double>("vol")[0] * std::sqrt(dt);
  const double discount = std::exp(-in.array<double>("rate")[0] * dt);
  const double up_chance = ((1 / discount) - std::exp(-move)) / (2 * std::sinh(move));
  std::vector<double> factors;
  for (int ups = -steps; ups <= steps; ++ups) factors.push_back(std::exp(move * ups));
  std::vector<double> prices;
  for (std::size_t option = 0; option < spots.size(); ++option) {
    std::array<double, steps + 2> values{};
    for (int level = steps; level >= 0; --level) {
      for (int node = 0; node <= level; ++node) {
        const double held = discount * ((up_chance * values[node + 1]) + ((1 - up_chance) * values[node]));
        values[node] = std::max(held, strikes[option] - (spots[option] * factors[steps + (2 * node) - level]));
      }
    }
    prices.push_back(values[0]);
  }
  return {"prices", std::move(prices)};
}

Expected smith_waterman(const Inputs& in) {
  struct Cell {
    std::ptrdiff_t score = 0, gap_in_query = 0, gap_in_read = 0;
  };
  const auto reads = in.array<std::uint8_t>("reads");
  const auto lengths = in.array<std::uint8_t>("lengths");
  const auto query = in.array<std::uint8_t>("query");
  const std::array gains{in.integer("mismatch"), in.integer("match")};
  const auto open = in.integer("gap_open");
  const auto extend = in.integer("gap_extend");
  std::vector<double> scores;
  for (std::size_t read = 0; read < lengths.size(); ++read) {
    std::vector<Cell> above(query.size() + 1);
    std::vector<Cell> row = above;
    std::ptrdiff_t best = 0;
    for (int i = 0; i < 65 + (lengths[read] % 64); ++i, row.swap(above)) {
      for (std::size_t j = 1; j < row.size(); ++j) {
        Cell& cell = row[j];
        cell.gap_in_query = std::max(above[j].gap_in_query - extend, above[j].score - open);
        cell.gap_in_read = std::max(row[j - 1].gap_in_read - extend, row[j - 1].score - open);
        const auto gain = gains[reads[(i * lengths.size()) + read] % 4 == query[j - 1] % 4 ? 1 : 0];
        cell.score = std::max({above[j - 1].score + gain, cell.gap_in_query, cell.gap_in_read, {}});
        best = std::max(best, cell.score);
      }
    }
    scores.push_back(static_cast<double>(best));
  }
  return {"scores", std::move(scores)};
}

Expected deposit_charge(const Inputs& in) {
  const auto positions = in.array<std::array<float, 2>>("positions");
  const auto charges = in.array("charges");
  const auto side = in.integer("side");
  std::vector<double> grid(side * side);
  for (std::size_t particle = 0; particle < charges.size(); ++particle) {
    const float x = positions[particle][0] * static_cast<float>(side);
    const float y = positions[particle][1] * static_cast<float>(side);
    for (const float row : {std::floor(y), std::floor(y) + 1}) {
      for (const float column : {std::floor(x), std::floor(x) + 1}) {
        grid[(std::lround(row) % side * side) + (std::lround(column) % side)] +=
            std::trunc(charges[particle] * 65536 * (1 - std::abs(x - column)) * (1 - std::abs(y - row)));
      }
    }
  }
  return {"grid", std::move(grid)};
}

Expected euler_flux(const Inputs& in) {
  struct Side {
    std::array<double, 5> amounts, fluxes;
    double pressure, speed;
  };
  const auto state = in.array("state");
  const auto offsets = in.array<std::int16_t>("offsets");
  const auto normals = in.array("normals");
  const auto cells = in.integer("cells");
  const double gamma = in.real("gamma");
  const double least = in.real("least");
  const auto side_of = [&](std::ptrdiff_t cell, const Triple& normal) {
    const double density = std::max<double>(state[cell], least);
    const Triple velocity{state[cell + cells], state[cell + (2 * cells)], state[cell + (3 * cells)]};
    const double pressure = std::max<double>(state[cell + (4 * cells)], least);
    const double energy = (pressure / (gamma - 1)) + (density * dot(velocity, velocity) / 2);
    const double outward = dot(velocity, normal);
    const Triple push = add_scaled(add_scaled({}, pressure, normal), density * outward, velocity);
    return Side{{density, density * velocity[0], density * velocity[1], density * velocity[2], energy},
                {density * outward, push[0], push[1], push[2], (energy + pressure) * outward},
                pressure,
                std::abs(outward) + std::sqrt(gamma * pressure / density * dot(normal, normal))};
  };
  std::vector<double> residuals(state.size());
  for (std::ptrdiff_t face = 0; face < std::ssize(offsets); ++face) {
    const auto cell = face % cells;
    const auto first = (3 * (face - cell)) + cell;
    const Triple normal{normals[first], normals[first + cells], normals[first + (2 * cells)]};
    const Side own = side_of(cell, normal);
    if (const auto neighbour = cell + offsets[face]; neighbour >= 0 && neighbour < cells) {
      const Side other = side_of(neighbour, normal);
      const double speed = std::max(own.speed, other.speed);
      for (int k = 0; k < 5; ++k)
        residuals[(k * cells) + cell] +=
            (own.fluxes[k] + other.fluxes[k] + (speed * (own.amounts[k] - other.amounts[k]))) / 2;
    } else {
      for (int axis = 0; axis < 3; ++axis) residuals[((axis + 1) * cells) + cell] += own.pressure * normal[axis];
    }
  }
  return {"residuals", std::move(residuals)};
}

Expected group_by(const Inputs& in) {
  const auto dates = in.array<std::uint16_t>("dates");
  const auto flags = in.array<std::uint8_t>("flags");
  const auto quantities = in.array<std::uint8_t>("quantities");
  const auto prices = in.array<std::uint16_t>("prices");
  const auto discounts = in.array<std::uint8_t>("discounts");
  const auto first_date = in.integer("first_date");
  const auto last_date = in.integer("last_date");
  std::vector<double> totals(in.array<std::uint32_t>("totals").size());
  for (std::size_t row = 0; row < dates.size(); ++row) {
    if (dates[row] < first_date || dates[row] > last_date) continue;
    const std::size_t work_group = row % in.workload.global.sizes[0] / in.workload.local.sizes[0];
    std::size_t at = 3 * ((8 * work_group) + (flags[row] % 8));
    for (const int term : {1, +quantities[row], prices[row] * (1000 - discounts[row]) / 1000}) totals[at++] += term;
  }
  return {"totals", std::move(totals)};
}

Expected hash_join(const Inputs& in) {
  const auto build_keys = in.array<std::uint32_t>("build_keys");
  const auto probe_keys = in.array<std::uint32_t>("probe_keys");
  const std::size_t build_rows = in.integer("build_rows");
  const std::size_t probe_rows = in.integer("probe_rows");
  const std::size_t mask = in.integer("key_mask");
  std::vector<double> matches;
  for (std::size_t partition = 0; partition < build_keys.size() / build_rows; ++partition) {
    std::vector<int> counts(mask + 1);
    for (const std::uint32_t key : build_keys.subspan(partition * build_rows, build_rows)) ++counts[key & mask];
    for (const std::uint32_t key : probe_keys.subspan(partition * probe_rows, probe_rows))
      matches.push_back(counts[key & mask]);
  }
  return {"matches", std::move(matches)};
}

}  // namespace

References held_out_references() {
  return {{"attention", attention},
          {"binomial_tree", binomial_tree},
          {"conv_layer", conv_layer},
          {"deposit_charge", deposit_charge},
          {"euler_flux", euler_flux},
          {"group_by", group_by},
          {"hash_join", hash_join},
          {"max_pool", max_pool},
          {"monte_carlo", monte_carlo},
          {"nv12_to_rgb", nv12_to_rgb},
          {"quantized_linear", quantized_linear},
          {"ray_trace", ray_trace},
          {"smith_waterman", smith_waterman},
          {"warp_affine", warp_affine}};
}

}  // namespace tenon::workloads
