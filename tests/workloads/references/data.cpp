// Sorts, searches, sums, hashes and graphs.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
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
          {"group_by", group_by},
          {"hash_join", hash_join},
          {"histogram", histogram},
          {"merge_sort", merge_sort},
          {"radix_sort", radix_sort},
          {"reduce", reduce},
          {"scan", scan},
          {"sha1", sha1},
          {"smith_waterman", smith_waterman},
          {"spread_labels", spread_labels},
          {"top_k", top_k}};
}

}  // namespace tenon::workloads
