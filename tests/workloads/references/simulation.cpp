// Particles, grids and other numerical models.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <utility>

#include "workloads/references.hpp"

namespace tenon::workloads {
namespace {

Expected heat3d(const Inputs& in) {
  const auto now = in.array("now");
  const auto nx = in.integer("nx");
  const auto ny = in.integer("ny");
  const auto nz = in.integer("nz");
  const double rate = in.real("rate");
  std::vector<double> next(now.begin(), now.end());
  for (std::ptrdiff_t z = 1; z < nz - 1; ++z) {
    for (std::ptrdiff_t y = 1; y < ny - 1; ++y) {
      const auto row = ((z * ny) + y) * nx;
      for (auto i = row + 1; i < row + nx - 1; ++i) {
        for (const std::ptrdiff_t step : {std::ptrdiff_t{1}, nx, nx * ny})
          next[i] += rate * (now[i - step] + now[i + step] - (2.0 * now[i]));
      }
    }
  }
  return {"next", std::move(next)};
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

Expected lennard_jones(const Inputs& in) {
  const auto atoms = in.array<std::array<double, 3>>("atoms");
  const auto neighbours = in.array<std::uint32_t>("neighbours");
  const double cutoff = in.array<double>("cutoff")[0];
  std::vector<double> forces(3 * atoms.size());
  for (std::size_t pair = 0; pair < neighbours.size(); ++pair) {
    const std::size_t atom = pair % atoms.size();
    std::array<double, 3> gap{};
    std::ranges::transform(atoms[atom], atoms[neighbours[pair] % atoms.size()], gap.begin(), std::minus());
    const double squared = std::inner_product(gap.begin(), gap.end(), gap.begin(), 0.25);
    const double sixth = 1 / (squared * squared * squared);
    for (std::size_t axis = 0; axis < 3 && squared < cutoff + 0.25; ++axis)
      forces[(3 * atom) + axis] += gap[axis] * sixth * ((2 * sixth) - 1) / squared;
  }
  return {"forces", std::move(forces)};
}

Expected mandelbrot(const Inputs& in) {
  const auto side = in.integer("side");
  const auto limit = in.integer("limit");
  const auto scale = [&](std::ptrdiff_t at) { return 3.0F * static_cast<float>(at) / static_cast<float>(side); };
  std::vector<double> steps(side * side);
  for (std::ptrdiff_t pixel = 0; pixel < side * side; ++pixel) {
    const float cx = scale(pixel % side) - 2.0F;
    const float cy = scale(pixel / side) - 1.5F;
    int count = 0;
    for (float x = 0, y = 0; count < limit && (x * x) + (y * y) <= 4.0F; ++count) {
      y = (2.0F * std::exchange(x, (x * x) - (y * y) + cx) * y) + cy;
    }
    steps[pixel] = count;
  }
  return {"steps", std::move(steps), 0.002};
}

Expected nbody(const Inputs& in) {
  struct Body {
    float x, y, z, mass;
  };
  const auto bodies = in.array<Body>("bodies");
  std::vector<double> accelerations;
  for (const Body& me : bodies) {
    double x = 0;
    double y = 0;
    double z = 0;
    for (const Body& other : bodies) {
      const double dx = other.x - me.x;
      const double dy = other.y - me.y;
      const double dz = other.z - me.z;
      const double squared = (dx * dx) + (dy * dy) + (dz * dz) + 1e-4;
      const double pull = other.mass / (squared * std::sqrt(squared));
      x += dx * pull;
      y += dy * pull;
      z += dz * pull;
    }
    accelerations.insert(accelerations.end(), {x, y, z, 0});
  }
  return {"accel", std::move(accelerations)};
}

Expected option_price(const Inputs& in) {
  const auto spots = in.array("spot");
  const auto strikes = in.array("strike");
  const auto years = in.array("years");
  const double rate = in.real("rate");
  const double volatility = in.real("vol");
  const auto normal_cdf = [](double x) { return 0.5 * std::erfc(-x / std::numbers::sqrt2); };
  std::vector<double> calls(spots.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const double spot = 5 + (25.0 * spots[i]);
    const double strike = 1 + (99.0 * strikes[i]);
    const double time = 0.25 + (9.0 * years[i]);
    const double spread = volatility * std::sqrt(time);
    const double d1 = (std::log(spot / strike) + ((rate + (0.5 * volatility * volatility)) * time)) / spread;
    calls[i] = (spot * normal_cdf(d1)) - (strike * std::exp(-rate * time) * normal_cdf(d1 - spread));
  }
  return {"call", std::move(calls)};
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

References simulation_references() {
  return {{"heat3d", heat3d},
          {"lattice_boltzmann", lattice_boltzmann},
          {"lennard_jones", lennard_jones},
          {"mandelbrot", mandelbrot},
          {"nbody", nbody},
          {"option_price", option_price},
          {"pendulum", pendulum}};
}

}  // namespace tenon::workloads
