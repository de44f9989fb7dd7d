#include "references.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numbers>
#include <span>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace tenon::workloads {
namespace {

template <class T>
std::span<const T> elements(const Value& value) {
  return {reinterpret_cast<const T*>(value.bytes.data()), value.bytes.size() / sizeof(T)};
}

struct Inputs {
  template <class T = float>
  [[nodiscard]] std::span<const T> array(const std::string& name) const {
    const auto found = std::ranges::find(values, name, &Value::name);
    if (found == values.end()) throw std::runtime_error(workload.name + " has no parameter " + name);
    return elements<T>(*found);
  }
  [[nodiscard]] double real(const std::string& name) const { return array(name)[0]; }
  [[nodiscard]] std::ptrdiff_t integer(const std::string& name) const { return array<int>(name)[0]; }

  const Workload& workload;
  const Values& values;
};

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

/// Integers match exactly. A float may be off by a share of itself, plus a smaller share of the largest.
template <class T>
std::string compare(std::span<const T> actual, const Expected& expected) {
  const std::vector<double>& wanted = expected.values;
  if (actual.size() != wanted.size()) return expected.buffer + " has another size than its reference";
  double largest = 0;
  for (const double value : wanted) largest = std::max(largest, std::abs(value));
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const double tolerance = std::is_integral_v<T> ? 0 : (2e-5 * std::abs(wanted[i])) + (1e-5 * largest);
    if (!(std::abs(actual[i] - wanted[i]) <= tolerance) && wrong++ == 0) first = i;
  }
  if (static_cast<double>(wrong) <= expected.outliers * static_cast<double>(wanted.size())) return {};
  std::ostringstream text;
  text << wrong << " of " << wanted.size() << " values differ; " << expected.buffer << '[' << first << "] is "
       << +actual[first] << ", not " << wanted[first];
  return text.str();
}

std::string compare(const Value& output, const Expected& expected) {
  switch (output.type.scalar) {
    case Scalar::f32:
      return compare(elements<float>(output), expected);
    case Scalar::i32:
      return compare(elements<std::int32_t>(output), expected);
    case Scalar::u32:
      return compare(elements<std::uint32_t>(output), expected);
    default:
      throw std::runtime_error("results of type " + to_string(output.type) + " cannot be compared yet");
  }
}

}  // namespace

Expected compute_reference(const Workload& workload, const Values& inputs) {
  static const std::map<std::string, Expected (*)(const Inputs&)> references{
      {"axpy", axpy},           {"blur", blur},           {"histogram", histogram}, {"mandelbrot", mandelbrot},
      {"matmul_plain", matmul}, {"matmul_tiled", matmul}, {"nbody", nbody},         {"option_price", option_price},
      {"reduce", reduce},       {"tiny", axpy},           {"transpose", transpose}};
  const auto found = references.find(workload.name);
  if (found == references.end()) throw std::runtime_error(workload.name + " has no reference in references.cpp");
  return found->second({workload, inputs});
}

std::string find_mismatch(const Values& inputs, const Values& outputs, const Expected& expected) {
  std::string mismatch = "no buffer is named " + expected.buffer;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const Value& output = outputs.at(index);
    if (output.name == expected.buffer) {
      mismatch = compare(output, expected);
    } else if (!std::ranges::equal(elements<std::uint8_t>(output), elements<std::uint8_t>(inputs[index]))) {
      return output.name + " was changed";
    }
  }
  return mismatch;
}

}  // namespace tenon::workloads
