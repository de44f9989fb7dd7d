// Images and signals.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <utility>

#include "workloads/references.hpp"

namespace tenon::workloads {
namespace {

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

/// The matrix has so few bits that nothing is rounded before the end.
Expected warp_affine(const Inputs& in) {
  const auto image = in.array<std::array<std::uint8_t, 4>>("in");
  const auto matrix = in.array<std::array<float, 3>>("matrix");
  const auto width = in.integer("width");
  const auto height = in.integer("height");
  std::vector<double> out;
  for (std::ptrdiff_t pixel = 0; pixel < width * height; ++pixel) {
    const auto [row, column] = std::div(pixel, width);
    const auto along = [&](const auto& factors) {
      return (factors[0] * static_cast<double>(column)) + (factors[1] * static_cast<double>(row)) + factors[2];
    };
    const double x = along(matrix[0]);
    const double y = along(matrix[1]);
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

}  // namespace

References signal_references() {
  return {{"blur", blur},
          {"dct8x8", dct8x8},
          {"fft", fft},
          {"median", median},
          {"motion_search", motion_search},
          {"nv12_to_rgb", nv12_to_rgb},
          {"sobel", sobel},
          {"warp_affine", warp_affine}};
}

}  // namespace tenon::workloads
