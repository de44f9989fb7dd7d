// Sorts, searches, sums, hashes and graphs.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <numeric>
#include <span>
#include <utility>

#include "workloads/references.hpp"

namespace tenon::workloads {
namespace {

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

Expected binary_search(const Inputs& in) {
  const auto sorted = in.array("sorted");
  std::vector<double> places;
  for (const float share : in.array("wanted")) {
    const auto place = std::ranges::lower_bound(sorted, share * static_cast<float>(sorted.size()));
    places.push_back(static_cast<double>(place - sorted.begin()));
  }
  return {"places", std::move(places)};
}

Expected bitonic_sort(const Inputs& in) {
  const auto keys = in.array<std::uint32_t>("keys");
  std::vector<double> sorted(keys.begin(), keys.end());
  for (auto run = sorted.begin(); run != sorted.end(); run += 512) std::sort(run, run + 512);
  return {"sorted", std::move(sorted)};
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

Expected histogram(const Inputs& in) {
  std::vector<double> bins(256);
  for (const std::uint8_t byte : in.array<std::uint8_t>("data")) ++bins[byte];
  return {"bins", std::move(bins)};
}

Expected merge_sort(const Inputs& in) {
  const auto keys = in.array("keys");
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0U);
  for (auto run = order.begin(); run != order.end(); run += 256)
    std::ranges::sort(run, run + 256, {}, [&](std::uint32_t id) { return std::pair(keys[id], id); });
  return {"order", {order.begin(), order.end()}};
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

Expected reduce(const Inputs& in) {
  const auto x = in.array("x");
  const std::size_t group = in.workload.local.sizes[0];
  std::vector<double> sums(x.size() / group);
  for (std::size_t i = 0; i < x.size(); ++i) sums[i / group] += x[i];
  return {"sums", std::move(sums)};
}

Expected scan(const Inputs& in) {
  const auto x = in.array<std::uint32_t>("x");
  std::vector<double> sums(x.size());
  for (std::ptrdiff_t run = 0; run < std::ssize(x); run += 512)
    std::exclusive_scan(x.begin() + run, x.begin() + run + 512, sums.begin() + run, 0U);
  return {"sums", std::move(sums)};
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

}  // namespace

References data_references() {
  return {{"bfs_step", bfs_step},
          {"binary_search", binary_search},
          {"bitonic_sort", bitonic_sort},
          {"bloom_filter", bloom_filter},
          {"crc32", crc32},
          {"histogram", histogram},
          {"merge_sort", merge_sort},
          {"radix_sort", radix_sort},
          {"reduce", reduce},
          {"scan", scan},
          {"sha1", sha1},
          {"spread_labels", spread_labels},
          {"top_k", top_k}};
}

}  // namespace tenon::workloads
