// Option pricing.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

#include "workloads/references.hpp"

namespace tenon::workloads {
namespace {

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

Expected bond_yield(const Inputs& in) {
  const auto quotes = in.array<double>("quotes");
  const auto rates = in.array<double>("rates");
  const auto terms = in.array<std::uint32_t>("terms");
  std::vector<double> yields;
  for (std::size_t i = 0; i < quotes.size(); ++i) {
    const std::uint32_t days = 180 + (terms[i] % (59 * 180));
    const double first = (((days - 1) % 180) + 1) / 180.0;
    const double coupon = 4 * rates[i];
    const double price = 80 + (40 * quotes[i]) + (coupon * (1 - first));
    // Solves for the discount over one period, in which the payments are a polynomial.
    double v = 1 / (1 + (coupon / 100));
    for (int attempt = 0; attempt < 10; ++attempt) {
      double value = 100 + coupon;
      double slope = 0;
      for (auto left = days; left > 180; left -= 180) {
        slope = (slope * v) + value;
        value = (value * v) + coupon;
      }
      v -= (value - (price / std::pow(v, first))) / (slope + (first * value / v));
    }
    yields.push_back(2 * (1 - v) / v);
  }
  return {"yields", std::move(yields)};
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

}  // namespace

References finance_references() {
  return {{"binomial_tree", binomial_tree},
          {"bond_yield", bond_yield},
          {"monte_carlo", monte_carlo},
          {"option_price", option_price}};
}

}  // namespace tenon::workloads
