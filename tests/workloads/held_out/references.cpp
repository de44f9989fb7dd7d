// The held-out workloads.
#include "workloads/references.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <numbers>
#include <utility>

namespace tenon::workloads {
namespace {

Expected back_project(const Inputs& in) {
  const auto views = in.array("views");
  const auto turns = in.array("turns");
  const auto side = in.integer("side");
  const auto count = in.integer("count");
  const auto detector = in.integer("detector");
  const double source = in.real("source");
  const double zoom = in.real("zoom");
  const double centre = static_cast<double>(detector - 1) / 2;
  const auto place = [&](std::ptrdiff_t i) { return static_cast<double>((2 * (i % side)) - side + 1) / 2; };
  const auto sample = [&](std::span<const float> view, double u, double v) {
    const auto left = static_cast<std::ptrdiff_t>(std::floor(u));
    const auto top = static_cast<std::ptrdiff_t>(std::floor(v));
    double sum = 0;
    for (auto row = std::max(top, 0Z); row < std::min(top + 2, detector); ++row) {
      for (auto col = std::max(left, 0Z); col < std::min(left + 2, detector); ++col) {
        const double share =
            (1 - std::abs(u - static_cast<double>(col))) * (1 - std::abs(v - static_cast<double>(row)));
        sum += share * view[(row * detector) + col];
      }
    }
    return sum;
  };
  std::vector<double> volume(side * side * side);
  for (std::ptrdiff_t i = 0; i < std::ssize(volume); ++i) {
    const double x = place(i);
    const double y = place(i / side);
    const double z = place(i / (side * side));
    for (std::ptrdiff_t view = 0; view < count; ++view) {
      const auto pixels = views.subspan(view * detector * detector);
      const double cosine = turns[2 * view];
      const double sine = turns[(2 * view) + 1];
      const double w = source / (source - (x * cosine) - (y * sine));
      volume[i] += w * w * sample(pixels, centre + (((y * cosine) - (x * sine)) * w * zoom), centre + (z * w * zoom));
    }
  }
  return {"volume", std::move(volume)};
}

Expected boosted_trees(const Inputs& in) {
  const auto samples = in.array("samples");
  const auto features = in.array<std::uint16_t>("features");
  const auto thresholds = in.array("thresholds");
  const auto leaves = in.array("leaves");
  const auto columns = in.integer("columns");
  const auto trees = in.integer("trees");
  const auto width = 1Z << in.integer("depth");
  const double rate = in.real("rate");
  std::vector<double> scores(in.integer("rows"), in.real("bias"));
  for (std::ptrdiff_t tree = 0; tree < trees; ++tree) {
    for (std::ptrdiff_t row = 0; row < std::ssize(scores); ++row) {
      std::ptrdiff_t path = 1;
      while (path < width) {
        const auto split = (tree * (width - 1)) + path - 1;
        path = (2 * path) + (samples[(row * columns) + (features[split] % columns)] < thresholds[split] ? 0 : 1);
      }
      scores[row] += rate * leaves[(tree * width) + path - width];
    }
  }
  for (double& score : scores) score = 1 / (1 + std::exp(-score));
  return {"scores", std::move(scores)};
}

Expected box_overlaps(const Inputs& in) {
  const auto boxes = in.array<std::array<float, 4>>("boxes");
  const double limit = in.real("limit");
  const std::size_t words = (boxes.size() + 31) / 32;
  std::vector<double> masks(boxes.size() * words);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    for (std::size_t j = i + 1; j < boxes.size(); ++j) {
      const auto& a = boxes[i];
      const auto& b = boxes[j];
      const auto common = [&](int axis) {
        const double end = std::min(double{a[axis]} + a[axis + 2], double{b[axis]} + b[axis + 2]);
        return std::max(end - std::max(a[axis], b[axis]), 0.0);
      };
      const double both = common(0) * common(1);
      const double either = (double{a[2]} * a[3]) + (double{b[2]} * b[3]) - both;
      if (both > limit * either) masks[(i * words) + (j / 32)] += 1U << (j % 32);
    }
  }
  return {"masks", std::move(masks), 5e-5};
}

Expected chacha20(const Inputs& in) {
  const auto plain = in.array<std::uint32_t>("plain");
  std::array<std::uint32_t, 16> state{0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
  std::ranges::copy(in.array<std::uint32_t>("key"), state.begin() + 4);
  std::ranges::copy(in.array<std::uint32_t>("nonce"), state.begin() + 13);
  std::vector<double> cipher;
  for (state[12] = in.array<std::uint32_t>("first_block")[0]; cipher.size() < plain.size(); ++state[12]) {
    auto x = state;
    const auto stir = [&](int sum, int addend, int turned, int bits) {
      x[sum] += x[addend];
      x[turned] = std::rotl(x[turned] ^ x[sum], bits);
    };
    for (int quarter = 0; quarter < 80; ++quarter) {
      const int slant = quarter / 4 % 2;
      const int a = quarter % 4;
      const int b = 4 + ((a + slant) % 4);
      const int c = 8 + ((a + (2 * slant)) % 4);
      const int d = 12 + ((a + (3 * slant)) % 4);
      stir(a, b, d, 16);
      stir(c, d, b, 12);
      stir(a, b, d, 8);
      stir(c, d, b, 7);
    }
    for (int i = 0; i < 16; ++i) cipher.push_back(plain[cipher.size()] ^ (x[i] + state[i]));
  }
  return {"cipher", std::move(cipher)};
}

Expected compress_texture(const Inputs& in) {
  constexpr std::array bits{5, 6, 5};
  const auto image = in.array<std::array<std::uint8_t, 4>>("image");
  const auto width = in.integer("width");
  const auto across = width / 4;
  std::vector<double> blocks;
  for (std::ptrdiff_t block = 0; block < std::ssize(image) / 16; ++block) {
    const auto pixels = image.subspan(4 * ((block / across * width) + (block % across)));
    std::array<std::uint32_t, 2> ends{};
    std::array<std::array<int, 4>, 16> errors{};
    for (int c = 0; c < 3; ++c) {
      std::array<int, 16> levels{};
      for (int i = 0; i < 16; ++i) levels[i] = pixels[(i / 4 * width) + (i % 4)][c];
      const auto [low, high] = std::ranges::minmax(levels);
      std::array palette{high - ((high - low) / 16), low + ((high - low) / 16), 0, 0};
      for (int end = 0; end < 2; ++end) {
        const int kept = palette[end] >> (8 - bits[c]);
        ends[end] = (ends[end] << bits[c]) + kept;
        palette[end] = ((kept << bits[c]) + kept) >> ((2 * bits[c]) - 8);
      }
      palette[2] = ((2 * palette[0]) + palette[1]) / 3;
      palette[3] = (palette[0] + (2 * palette[1])) / 3;
      for (int i = 0; i < 16; ++i) {
        for (int p = 0; p < 4; ++p) errors[i][p] += (levels[i] - palette[p]) * (levels[i] - palette[p]);
      }
    }
    std::ptrdiff_t indices = 0;
    for (int i = 0; i < 16; ++i) indices += (std::ranges::min_element(errors[i]) - errors[i].begin()) << (2 * i);
    blocks.push_back(ends[0] + (ends[1] << 16));
    blocks.push_back(static_cast<double>(indices));
  }
  return {"blocks", std::move(blocks)};
}

Expected dictionary_decode(const Inputs& in) {
  const auto dictionary = in.array<int>("dictionary");
  const auto bit_width = in.integer("bit_width");
  std::vector<double> column;
  std::uint64_t pending = 0;
  std::ptrdiff_t bits = 0;
  for (const std::uint64_t word : in.array<std::uint32_t>("packed")) {
    pending |= word << bits;
    for (bits += 32; bits >= bit_width; bits -= bit_width) {
      column.push_back(dictionary[pending % dictionary.size()]);
      pending >>= bit_width;
    }
  }
  return {"column", std::move(column)};
}

Expected electron_repulsion(const Inputs& in) {
  using Place = std::array<double, 4>;
  struct Cloud {
    Place centre;
    double exponent;
    double charge;
  };
  const auto shells = in.array<Place>("shells");
  const auto exponents = in.array<double>("exponents");
  const auto weights = in.array<double>("weights");
  const double box = in.array<double>("box")[0];
  const auto gap = [&](const Place& a, const Place& b) {
    return box * std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
  };
  // The product of two Gaussians is a cloud of charge between them.
  const auto cloud = [&](const Place& a, const Place& b, std::size_t m, std::size_t n) {
    const double alpha = exponents[m] * std::pow(1 + a[3], 2);
    const double beta = exponents[n] * std::pow(1 + b[3], 2);
    const double sum = alpha + beta;
    Place centre{};
    for (int axis = 0; axis < 3; ++axis) centre[axis] = std::lerp(a[axis], b[axis], beta / sum);
    const double volume = std::pow((1 + a[3]) * (1 + b[3]) * std::numbers::pi / sum, 1.5);
    return Cloud{centre, sum,
                 weights[m] * weights[n] * volume * std::exp(-alpha * beta / sum * std::pow(gap(a, b), 2))};
  };
  const auto energy = [&](const Cloud& p, const Cloud& q) {
    const double root = std::sqrt(p.exponent * q.exponent / (p.exponent + q.exponent));
    const double r = std::max(gap(p.centre, q.centre), 1e-20);
    return p.charge * q.charge * std::erf(root * r) / r;
  };
  std::vector<std::array<Cloud, 9>> pairs;
  std::vector<double> integrals;
  for (std::size_t i = 0; i < shells.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      auto& bra = pairs.emplace_back();
      for (std::size_t n = 0; n < 9; ++n) bra[n] = cloud(shells[i], shells[j], n / 3, n % 3);
      for (const auto& ket : pairs) {
        double sum = 0;
        for (std::size_t n = 0; n < 81; ++n) sum += energy(bra[n / 9], ket[n % 9]);
        integrals.push_back(sum);
      }
    }
  }
  return {"integrals", std::move(integrals)};
}

Expected embedding_bag(const Inputs& in) {
  const auto table = in.array("table");
  const auto ids = in.array<std::uint32_t>("ids");
  const auto weights = in.array("weights");
  const auto lengths = in.array<std::uint32_t>("lengths");
  const auto vocabulary = in.integer("vocabulary");
  const auto features = 4 * in.integer("quads");
  const auto max_length = in.integer("max_length");
  std::vector<double> pooled(lengths.size() * features);
  for (std::ptrdiff_t bag = 0; bag < std::ssize(lengths); ++bag) {
    const auto length = 1 + (lengths[bag] % max_length);
    for (auto i = bag * max_length; i < (bag * max_length) + length; ++i) {
      const auto row = table.subspan(ids[i] % vocabulary * features);
      const double share = weights[i] / static_cast<double>(length);
      for (std::ptrdiff_t f = 0; f < features; ++f) pooled[(bag * features) + f] += share * row[f];
    }
  }
  return {"pooled", std::move(pooled)};
}

Expected erode(const Inputs& in) {
  const auto image = in.array<std::uint8_t>("image");
  const auto shape = in.array<std::uint8_t>("shape");
  const auto width = in.integer("width");
  const auto height = in.integer("height");
  std::vector<double> eroded(image.size(), 255);
  for (std::ptrdiff_t tap = 0; tap < 25; ++tap) {
    if (shape[tap] == 0) continue;
    const auto dx = (tap % 5) - 2;
    const auto dy = (tap / 5) - 2;
    for (auto y = std::max(-dy, 0Z); y < std::min(height - dy, height); ++y) {
      for (auto x = std::max(-dx, 0Z); x < std::min(width - dx, width); ++x) {
        double& darkest = eroded[(y * width) + x];
        darkest = std::min<double>(darkest, image[((y + dy) * width) + x + dx]);
      }
    }
  }
  return {"eroded", std::move(eroded)};
}

Expected hyperloglog(const Inputs& in) {
  std::vector<double> sketch(4096);
  for (std::uint64_t hash : in.array<std::uint64_t>("keys")) {
    hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
    hash ^= hash >> 31;
    double& rank = sketch[hash >> 52];
    rank = std::max<double>(rank, std::min(std::countl_zero(hash << 12), 52) + 1);
  }
  return {"sketch", std::move(sketch)};
}

Expected linear_prediction(const Inputs& in) {
  constexpr int order = 12;
  const auto hop = in.integer("hop");
  std::array<double, 512> frame{};
  std::vector<double> coefficients;
  for (auto rest = in.array<std::int16_t>("samples"); rest.size() >= frame.size(); rest = rest.subspan(hop)) {
    std::array<double, order + 1> correlation{};
    for (int i = 0; i < 512; ++i) {
      frame[i] = rest[i] * std::pow(std::sin(std::numbers::pi * i / 512), 2);
      for (int lag = 0; lag <= std::min(i, order); ++lag) correlation[lag] += frame[i] * frame[i - lag];
    }
    // Solves the normal equations by Gauss-Seidel sweeps.
    std::array<double, order> a{};
    for (int turn = 0; turn < 40 * order; ++turn) {
      const int row = turn % order;
      double residual = correlation[row + 1];
      for (int j = 0; j < order; ++j) residual -= correlation[std::abs(row - j)] * a[j];
      a[row] += residual / correlation[0];
    }
    coefficients.insert(coefficients.end(), a.begin(), a.end());
  }
  return {"coefficients", std::move(coefficients)};
}

Expected minhash(const Inputs& in) {
  const auto text = in.array<std::uint8_t>("text");
  const auto lengths = in.array<std::uint32_t>("lengths");
  const auto factors = in.array<std::uint64_t>("factors");
  const auto addends = in.array<std::uint64_t>("addends");
  std::vector<double> signatures;
  for (std::size_t document = 0; document < lengths.size(); ++document) {
    std::vector<std::uint64_t> least(factors.size(), UINT64_MAX);
    for (std::size_t i = 0; i <= lengths[document] % 1020; ++i) {
      std::uint32_t hash = 2166136261;
      for (const std::uint32_t letter : text.subspan((document * 1024) + i, 5))
        hash = (hash ^ (letter >= 'A' && letter <= 'Z' ? letter + 32 : letter)) * 16777619;
      for (std::size_t f = 0; f < factors.size(); ++f) least[f] = std::min(least[f], (factors[f] * hash) + addends[f]);
    }
    for (const std::uint64_t value : least) signatures.push_back(static_cast<double>(value >> 32));
  }
  return {"signatures", std::move(signatures)};
}

Expected random_walk(const Inputs& in) {
  const auto edges = in.array<std::uint32_t>("edges");
  const auto weights = in.array<std::uint8_t>("weights");
  const auto degrees = in.array<std::uint32_t>("degrees");
  const auto seeds = in.array<std::uint64_t>("seeds");
  const auto length = in.integer("length");
  const auto max_degree = in.integer("max_degree");
  std::vector<double> walks;
  std::vector<std::uint64_t> sums;
  for (std::size_t walker = 0; walker < seeds.size(); ++walker) {
    std::uint64_t state = seeds[walker];
    std::size_t node = walker % degrees.size();
    for (std::ptrdiff_t hop = 0; hop < length; ++hop) {
      sums.assign(1, 0);
      for (const std::uint8_t weight : weights.subspan(node * max_degree, 1 + (degrees[node] % max_degree)))
        sums.push_back(sums.back() + weight + 1);
      state = (state * 6364136223846793005U) + 1442695040888963407U;
      const auto chosen = std::ranges::upper_bound(sums, ((state >> 32) * sums.back()) >> 32) - sums.begin() - 1;
      node = edges[(node * max_degree) + chosen] % degrees.size();
      walks.push_back(static_cast<double>(node));
    }
  }
  return {"walks", std::move(walks)};
}

Expected rasterize(const Inputs& in) {
  const auto anchors = in.array<std::array<std::uint16_t, 2>>("anchors");
  const auto sides = in.array<std::array<std::int8_t, 4>>("sides");
  const auto depths = in.array<std::array<std::uint16_t, 4>>("depths");
  const auto width = in.integer("width");
  const auto height = in.integer("height");
  std::vector<double> visible(width * height, UINT32_MAX);
  for (std::ptrdiff_t id = 0; id < std::ssize(anchors); ++id) {
    const auto left = anchors[id][0] * width / 16384;
    const auto top = anchors[id][1] * height / 16384;
    const auto& [ux, uy, vx, vy] = sides[id];
    const int area = (ux * vy) - (uy * vx);
    if (area <= 0) continue;
    // No side reaches further than 32 pixels.
    for (auto y = std::max((top / 4) - 32, 0Z); y < std::min((top / 4) + 33, height); ++y) {
      for (auto x = std::max((left / 4) - 32, 0Z); x < std::min((left / 4) + 33, width); ++x) {
        const auto dx = (4 * x) + 2 - left;
        const auto dy = (4 * y) + 2 - top;
        const auto u = (dx * vy) - (dy * vx);
        const auto v = (dy * ux) - (dx * uy);
        if (u < 0 || v < 0 || u + v > area) continue;
        const auto depth = (((area - u - v) * depths[id][0]) + (u * depths[id][1]) + (v * depths[id][2])) / area;
        double& nearest = visible[(y * width) + x];
        nearest = std::min(nearest, static_cast<double>((depth * 65536) + id));
      }
    }
  }
  return {"visible", std::move(visible)};
}

Expected recolour_graph(const Inputs& in) {
  const auto colours = in.array<std::uint32_t>("colours");
  const auto edges = in.array<std::uint32_t>("edges");
  const auto degrees = in.array<std::uint32_t>("degrees");
  const auto max_degree = in.integer("max_degree");
  std::vector<double> next(colours.size());
  for (std::size_t node = 0; node < colours.size(); ++node) {
    std::array<bool, 32> taken{};
    bool clash = false;
    for (const std::uint32_t edge : edges.subspan(node * max_degree, 1 + (degrees[node] % max_degree))) {
      const std::size_t other = edge % colours.size();
      if (other != node) taken[colours[other] % 32] = true;
      clash = clash || (other < node && colours[other] % 32 == colours[node] % 32);
    }
    next[node] = static_cast<double>(clash ? std::ranges::find(taken, false) - taken.begin() : colours[node] % 32);
  }
  return {"next", std::move(next)};
}

Expected regex_count(const Inputs& in) {
  const auto text = in.array<std::uint8_t>("text");
  const auto classes = in.array<std::uint8_t>("classes");
  const auto transitions = in.array<std::array<std::uint16_t, 32>>("transitions");
  const auto stride = in.integer("stride");
  const auto accepting = in.integer("accepting");
  std::vector<double> matches;
  for (const std::uint8_t length : in.array<std::uint8_t>("lengths")) {
    int state = 511;
    int count = 0;
    for (const std::uint8_t letter : text.subspan(matches.size() * stride, length)) {
      state = transitions[state][classes[letter] % 32] % 512;
      if (state < accepting) ++count;
    }
    matches.push_back(count);
  }
  return {"matches", std::move(matches)};
}

Expected selective_scan(const Inputs& in) {
  using State = std::array<float, 16>;
  const auto x = in.array("x");
  const auto delta = in.array("delta");
  const auto log_a = in.array<State>("log_a");
  const auto b = in.array<State>("b");
  const auto c = in.array<State>("c");
  const auto skip = in.array("skip");
  const auto length = in.integer("length");
  const auto channels = in.integer("channels");
  const double bias = in.real("bias");
  std::vector<double> out(x.size());
  for (std::ptrdiff_t channel = 0; channel < channels; ++channel) {
    std::array<double, 16> rates{};
    std::ranges::transform(log_a[channel], rates.begin(), [](double value) { return std::exp(value); });
    std::array<double, 16> state{};
    for (std::ptrdiff_t token = 0; token < std::ssize(b); ++token) {
      if (token % length == 0) state = {};
      const auto at = (token * channels) + channel;
      const double dt = std::log1p(std::exp(delta[at] + bias));
      out[at] = double{skip[channel]} * x[at];
      for (int s = 0; s < 16; ++s) {
        state[s] = (std::exp(-dt * rates[s]) * state[s]) + (dt * x[at] * b[token][s]);
        out[at] += state[s] * c[token][s];
      }
    }
  }
  return {"out", std::move(out)};
}

Expected skin_mesh(const Inputs& in) {
  struct Vertex {
    std::array<float, 3> position;
    std::array<float, 3> normal;
    std::array<float, 4> weights;
  };
  const auto vertices = in.array<Vertex>("vertices");
  const auto joints = in.array<std::array<std::uint8_t, 4>>("joints");
  const auto bones = in.array<std::array<std::array<float, 4>, 3>>("bones");
  std::vector<double> posed(6 * vertices.size());
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const Vertex& vertex = vertices[i];
    const double total = std::ranges::fold_left(vertex.weights, 0.0, std::plus{});
    const auto out = std::span(posed).subspan(6 * i, 6);
    for (int k = 0; k < 4; ++k) {
      const double weight = vertex.weights[k] / total;
      for (int r = 0; r < 3; ++r) {
        const auto& row = bones[joints[i][k]][r];
        out[r] += weight * row[3];
        for (int c = 0; c < 3; ++c) out[r] += weight * row[c] * vertex.position[c];
        for (int c = 0; c < 3; ++c) out[3 + r] += weight * row[c] * vertex.normal[c];
      }
    }
    const double length = std::hypot(out[3], out[4], out[5]);
    for (double& part : out.last(3)) part /= length;
  }
  return {"posed", std::move(posed)};
}

Expected spectral_element(const Inputs& in) {
  constexpr std::size_t points = 216;
  constexpr std::array<std::size_t, 3> strides{1, 6, 36};
  constexpr std::array<std::size_t, 9> planes{0, 1, 2, 1, 3, 4, 2, 4, 5};
  const auto field = in.array<double>("field");
  const auto metric = in.array<std::array<double, points>>("metric");
  const auto derivative = in.array<std::array<double, 6>>("derivative");
  std::vector<double> result(field.size());
  for (std::size_t i = 0; i < field.size(); ++i) {
    const auto along_line = [&](std::size_t axis, auto visit) {
      const std::size_t at = i / strides[axis] % 6;
      for (std::size_t m = 0; m < 6; ++m) visit(i - (at * strides[axis]) + (m * strides[axis]), derivative[at][m]);
    };
    std::array<double, 3> gradient{};
    for (std::size_t a = 0; a < 3; ++a) along_line(a, [&](std::size_t j, double d) { gradient[a] += d * field[j]; });
    for (std::size_t a = 0; a < 3; ++a) {
      double flux = 0;
      for (std::size_t b = 0; b < 3; ++b)
        flux += metric[(i / points * 6) + planes[(3 * a) + b]][i % points] * gradient[b];
      along_line(a, [&](std::size_t j, double d) { result[j] += d * flux; });
    }
  }
  return {"result", std::move(result)};
}

Expected staggered_dirac(const Inputs& in) {
  using Complex = std::complex<double>;
  const auto quarks = in.array<std::complex<float>>("quarks");
  const auto links = in.array<std::complex<float>>("links");
  const auto side = in.integer("side");
  const auto sites = std::ssize(quarks) / 3;
  const double mass = in.real("mass");
  const std::array strides{1Z, side, side * side, side * side * side, sites};
  std::vector<Complex> sums(quarks.begin(), quarks.end());
  for (Complex& sum : sums) sum *= mass;
  for (std::ptrdiff_t site = 0; site < sites; ++site) {
    double phase = 0.5;
    for (std::ptrdiff_t mu = 0; mu < 4; ++mu) {
      // Each link adds to the sites at both of its ends.
      const auto ahead = site - (site % strides[mu + 1]) + ((site + strides[mu]) % strides[mu + 1]);
      for (std::ptrdiff_t entry = 0; entry < 9; ++entry) {
        const Complex link = links[(((9 * mu) + entry) * sites) + site];
        const auto here = (entry / 3 * sites) + site;
        const auto there = (entry % 3 * sites) + ahead;
        sums[here] += phase * link * Complex{quarks[there]};
        sums[there] -= phase * std::conj(link) * Complex{quarks[here]};
      }
      if (site / strides[mu] % 2 == 1) phase = -phase;
    }
  }
  std::vector<double> result;
  for (const Complex& sum : sums) result.insert(result.end(), {sum.real(), sum.imag()});
  return {"result", std::move(result)};
}

Expected swiglu(const Inputs& in) {
  const auto hidden = in.integer("hidden");
  std::vector<double> out;
  for (auto rest = in.array("gate_up"); !rest.empty(); rest = rest.subspan(2 * hidden)) {
    for (std::ptrdiff_t i = 0; i < hidden; ++i) {
      const double gate = rest[i];
      out.push_back(gate * rest[hidden + i] / (1 + std::exp(-gate)));
    }
  }
  return {"out", std::move(out)};
}

}  // namespace

References held_out_references() {
  return {
      {"back_project", back_project},
      {"boosted_trees", boosted_trees},
      {"box_overlaps", box_overlaps},
      {"chacha20", chacha20},
      {"compress_texture", compress_texture},
      {"dictionary_decode", dictionary_decode},
      {"electron_repulsion", electron_repulsion},
      {"embedding_bag", embedding_bag},
      {"erode", erode},
      {"hyperloglog", hyperloglog},
      {"linear_prediction", linear_prediction},
      {"minhash", minhash},
      {"random_walk", random_walk},
      {"rasterize", rasterize},
      {"recolour_graph", recolour_graph},
      {"regex_count", regex_count},
      {"selective_scan", selective_scan},
      {"skin_mesh", skin_mesh},
      {"spectral_element", spectral_element},
      {"staggered_dirac", staggered_dirac},
      {"swiglu", swiglu},
  };
}

}  // namespace tenon::workloads
