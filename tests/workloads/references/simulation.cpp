// Particles, grids and other numerical models.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "workloads/references.hpp"

namespace tenon::workloads {
namespace {

using Triple = std::array<double, 3>;

double dot(const Triple& a, const Triple& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

Triple add_scaled(const Triple& a, double scale, const Triple& b) {
  return {a[0] + (scale * b[0]), a[1] + (scale * b[1]), a[2] + (scale * b[2])};
}

Triple unit(const Triple& a) { return add_scaled({}, 1 / std::sqrt(dot(a, a)), a); }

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

}  // namespace

References simulation_references() {
  return {{"deposit_charge", deposit_charge},
          {"euler_flux", euler_flux},
          {"heat3d", heat3d},
          {"lattice_boltzmann", lattice_boltzmann},
          {"lennard_jones", lennard_jones},
          {"mandelbrot", mandelbrot},
          {"nbody", nbody},
          {"pendulum", pendulum},
          {"ray_trace", ray_trace}};
}

}  // namespace tenon::workloads
