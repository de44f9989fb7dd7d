#include "references.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <map>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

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

Expected blur(const Inputs& in) {
  const auto image = in.array("in");
  const auto weights = in.array("weights");
  const auto width = in.integer("width");
  const auto height = in.integer("height");
  const auto radius = in.integer("radius");
  const auto inside = [](std::ptrdiff_t at, std::ptrdiff_t size) {
    return std::clamp<std::ptrdiff_t>(at, 0, size - 1);
  };
  std::vector<double> out(image.size());
  auto weight = weights.begin();
  for (auto dy = -radius; dy <= radius; ++dy) {
    for (auto dx = -radius; dx <= radius; ++dx, ++weight) {
      for (std::ptrdiff_t y = 0; y < height; ++y) {
        for (std::ptrdiff_t x = 0; x < width; ++x)
          out[(y * width) + x] += *weight * image[(inside(y + dy, height) * width) + inside(x + dx, width)];
      }
    }
  }
  return {"out", std::move(out)};
}

Expected histogram(const Inputs& in) {
  std::vector<double> bins(256);
  for (const std::uint8_t byte : in.array<std::uint8_t>("data")) ++bins[byte];
  return {"bins", std::move(bins)};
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

Expected reduce(const Inputs& in) {
  const auto x = in.array("x");
  const std::size_t group = in.workload.local.sizes[0];
  std::vector<double> sums(x.size() / group);
  for (std::size_t i = 0; i < x.size(); ++i) sums[i / group] += x[i];
  return {"sums", std::move(sums)};
}

Expected transpose(const Inputs& in) {
  const auto matrix = in.array("in");
  const auto n = in.integer("n");
  std::vector<double> out(matrix.size());
  for (std::ptrdiff_t i = 0; i < n * n; ++i) out[i] = matrix[(i % n * n) + (i / n)];
  return {"out", std::move(out)};
}

Expected bitonic_sort(const Inputs& in) {
  const auto keys = in.array<std::uint32_t>("keys");
  std::vector<double> sorted(keys.begin(), keys.end());
  for (auto run = sorted.begin(); run != sorted.end(); run += 512) std::sort(run, run + 512);
  return {"sorted", std::move(sorted)};
}

Expected scan(const Inputs& in) {
  const auto x = in.array<std::uint32_t>("x");
  std::vector<double> sums(x.size());
  for (std::ptrdiff_t run = 0; run < std::ssize(x); run += 512)
    std::exclusive_scan(x.begin() + run, x.begin() + run + 512, sums.begin() + run, 0U);
  return {"sums", std::move(sums)};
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

/// The sums that define the transform, taken as 16 transforms of 16 points twice.
Expected fft(const Inputs& in) {
  constexpr std::size_t side = 16;
  constexpr std::size_t points = side * side;
  const auto signals = in.array<std::complex<float>>("signals");
  std::array<std::complex<double>, points> turns;
  for (std::size_t k = 0; k < points; ++k)
    turns[k] = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / points);
  std::vector<double> spectra;
  for (std::size_t base = 0; base < signals.size(); base += points) {
    std::array<std::complex<double>, points> partial{};
    for (std::size_t at = 0; at < points; ++at) {
      for (std::size_t k = 0; k < side; ++k)
        partial[(k * side) + (at % side)] +=
            std::complex<double>(signals[base + at]) * turns[at / side * side * k % points];
    }
    for (std::size_t k = 0; k < points; ++k) {
      std::complex<double> sum;
      for (std::size_t at = 0; at < side; ++at) sum += partial[(k % side * side) + at] * turns[at * k % points];
      spectra.insert(spectra.end(), {sum.real(), sum.imag()});
    }
  }
  return {"spectra", std::move(spectra)};
}

Expected sha1(const Inputs& in) {
  constexpr std::array<std::uint32_t, 5> start{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  constexpr std::array<std::uint32_t, 4> constants{0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
  std::vector<double> digests;
  for (const auto& block : in.array<std::array<std::uint32_t, 16>>("blocks")) {
    std::array<std::uint32_t, 80> w{};
    auto state = start;
    for (std::size_t i = 0; i < w.size(); ++i) {
      w[i] = i < 16 ? block[i] : std::rotl(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
      const auto [a, b, c, d, e] = state;
      const std::array mixes{(b & c) | (~b & d), b ^ c ^ d, (b & c) | (b & d) | (c & d), b ^ c ^ d};
      state = {std::rotl(a, 5) + mixes[i / 20] + e + constants[i / 20] + w[i], a, std::rotl(b, 30), c, d};
    }
    std::ranges::transform(start, state, std::back_inserter(digests), std::plus());
  }
  return {"digests", std::move(digests)};
}

Expected sobel(const Inputs& in) {
  const auto width = in.integer("width");
  const auto height = in.integer("height");
  std::vector<int> grey;
  for (const auto [red, green, blue, alpha] : in.array<std::array<std::uint8_t, 4>>("image"))
    grey.push_back(((77 * red) + (150 * green) + (29 * blue)) / 256);
  const auto slope = [&](std::ptrdiff_t at, std::ptrdiff_t along, std::ptrdiff_t across) {
    const auto side = [&](std::ptrdiff_t middle) {
      return grey[middle - across] + (2 * grey[middle]) + grey[middle + across];
    };
    return std::abs(side(at + along) - side(at - along));
  };
  std::vector<double> edges(grey.size());
  for (std::ptrdiff_t y = 1; y < height - 1; ++y) {
    for (auto at = (y * width) + 1; at < ((y + 1) * width) - 1; ++at)
      edges[at] = std::min((slope(at, 1, width) + slope(at, width, 1)) / 2, 255);
  }
  return {"edges", std::move(edges)};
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

Expected gemv(const Inputs& in) {
  const auto a = in.array("a");
  const auto x = in.array("x");
  std::vector<double> y;
  for (auto row = a.begin(); row != a.end(); row += std::ssize(x))
    y.push_back(std::inner_product(x.begin(), x.end(), row, 0.0));
  return {"y", std::move(y)};
}

Expected binary_search(const Inputs& in) {
  const auto sorted = in.array("sorted");
  std::vector<double> places;
  for (const float share : in.array("wanted")) {
    const auto place = std::ranges::lower_bound(sorted, share * static_cast<float>(sorted.size()));
    places.push_back(static_cast<double>(place - sorted.begin()));
  }
  return {"places", std::move(places)};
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

References tuning_references() {
  return {{"axpy", axpy},
          {"binary_search", binary_search},
          {"bitonic_sort", bitonic_sort},
          {"blur", blur},
          {"crc32", crc32},
          {"fft", fft},
          {"gemv", gemv},
          {"heat3d", heat3d},
          {"histogram", histogram},
          {"kmeans", kmeans},
          {"layer_norm", layer_norm},
          {"lennard_jones", lennard_jones},
          {"mandelbrot", mandelbrot},
          {"matmul_plain", matmul},
          {"matmul_tiled", matmul},
          {"median", median},
          {"nbody", nbody},
          {"option_price", option_price},
          {"pendulum", pendulum},
          {"radix_sort", radix_sort},
          {"reduce", reduce},
          {"scan", scan},
          {"sha1", sha1},
          {"sobel", sobel},
          {"softmax", softmax},
          {"spmv", spmv},
          {"spread_labels", spread_labels},
          {"tiny", axpy},
          {"transpose", transpose}};
}

}  // namespace tenon::workloads
