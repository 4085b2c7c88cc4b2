#include "rloracle/statistics/mean_test.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "rloracle/core/errors.hpp"

namespace rloracle {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// So many factors from 1/8 to about `ordinary_error` cannot leave the range of a double.
constexpr std::size_t rows_per_block = 64;
constexpr double ordinary_error = 0x1p14;

/// λ_k s = 2^(1 - k).
constexpr std::array<double, 16> relative_stakes = [] {
  std::array<double, 16> stakes{2};
  for (std::size_t k = 1; k < stakes.size(); ++k) stakes[k] = stakes[k - 1] / 2;
  return stakes;
}();

/// Moves the binary exponents of positive normal numbers into `exponents`.
template <std::size_t Count>
void normalise(std::array<double, Count>& fractions, std::array<double, Count>& exponents) {
  constexpr std::uint64_t mantissa = (std::uint64_t{1} << 52) - 1;
  for (std::size_t k = 0; k < Count; ++k) {
    const auto bits = std::bit_cast<std::uint64_t>(fractions[k]);
    exponents[k] += static_cast<int>(bits >> 52) - 1023;
    fractions[k] = std::bit_cast<double>((bits & mantissa) | std::bit_cast<std::uint64_t>(1.0));
  }
}

double spread(const Hypothesis& hypothesis) {
  return hypothesis.deviation + 2 * hypothesis.rounding;
}

/// P's λ ε, written so that no square overflows before the ratio does.
double pass_stake(const Hypothesis& hypothesis, double tolerance) {
  const double ratio = hypothesis.deviation / tolerance;
  return 0.5 / (1 + ratio * ratio);
}

double log_of_sum(const std::vector<double>& logs) {
  const double most = std::ranges::max(logs);
  if (std::isinf(most)) return most;
  double sum = 0;
  for (const double term : logs) sum += std::exp(term - most);
  return most + std::log(sum);
}

}  // namespace

MeanTest::MeanTest(const std::vector<Hypothesis>& hypotheses, double tolerance, ErrorRates rates)
    : tolerance_(tolerance), rates_(rates) {
  bool valid = !hypotheses.empty() && std::isnormal(tolerance) && tolerance > 0;
  for (const Hypothesis& hypothesis : hypotheses) {
    valid = valid && std::isfinite(hypothesis.mean) && std::isnormal(spread(hypothesis)) &&
            hypothesis.deviation >= 0 && hypothesis.rounding >= 0;
    columns_.emplace_back(Column{hypothesis}).fractions.fill(1);
  }
  if (!valid) {
    throw DomainError(
        "the mean test needs a column, and a positive tolerance and spread within the range of a "
        "double; rescale the rewards");
  }
}

void MeanTest::add(std::span<const double> rows) {
  const std::size_t count = rows.size() / columns_.size();
  for (std::size_t first = 0; first < count; first += rows_per_block) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      add_to(columns_[i], &rows[first * columns_.size() + i],
             std::min(rows_per_block, count - first));
    }
  }
  rows_ += count;
}

void MeanTest::add_to(Column& column, const double* values, std::size_t count) const {
  const double mean = column.hypothesis.mean;
  const double per_spread = 1 / spread(column.hypothesis);
  const double allowance = column.hypothesis.rounding * per_spread;
  const double stake = pass_stake(column.hypothesis, tolerance_);
  const double per_error = stake / tolerance_;
  const double clip = stake + 0.875;
  std::array<double, products> fractions = column.fractions;
  double error_sum = 0;
  double square_sum = 0;
  for (std::size_t row = 0; row < count; ++row) {
    const double error = values[row * columns_.size()] - mean;
    error_sum += error;
    double scaled = error * per_spread;
    square_sum += scaled * scaled;
    const bool outlier = !(std::abs(scaled) <= ordinary_error);
    if (outlier) [[unlikely]] {
      if (!std::isfinite(error)) continue;  // the sum keeps the record
      scaled = std::clamp(scaled, -0x1p1000, 0x1p1000);
      normalise(fractions, column.exponents);
    }
    const double above = scaled - allowance;
    const double below = -scaled - allowance;
    for (std::size_t k = 0; k < stakes; ++k) {
      const double up = 1 + relative_stakes[k] * above;
      const double down = 1 + relative_stakes[k] * below;
      fractions[k] *= up > 0.125 ? up : 0.125;
      fractions[stakes + k] *= down > 0.125 ? down : 0.125;
    }
    const double bet = std::clamp(error * per_error, -clip, clip);
    fractions[2 * stakes] *= 1 + stake + bet;
    fractions[2 * stakes + 1] *= 1 + stake - bet;
    if (outlier) [[unlikely]]
      normalise(fractions, column.exponents);
  }
  normalise(fractions, column.exponents);
  column.fractions = fractions;
  column.error_sum += error_sum;
  column.square_sum += square_sum;
}

double MeanTest::scatter(const Column& column) const {
  const double sum = column.error_sum / spread(column.hypothesis);
  return std::max(column.square_sum - sum * sum / static_cast<double>(rows_), 0.0);
}

MeanTestResult MeanTest::result() const {
  const auto rows = static_cast<double>(rows_);
  std::vector<double> against;
  std::vector<double> in_favour;
  bool within_tolerance = true;
  for (const Column& column : columns_) {
    const auto log_product = [&](std::size_t k) {
      return std::log(column.fractions[k]) + column.exponents[k] * std::numbers::ln2;
    };
    std::vector<double> logs(2 * stakes);
    for (std::size_t k = 0; k < logs.size(); ++k) {
      const double stake = relative_stakes[k % stakes];
      logs[k] = log_product(k) - rows * std::log1p(2 * stake * stake / 7);
    }
    against.push_back(std::isfinite(column.error_sum) ? log_of_sum(logs) : infinity);
    in_favour.push_back(std::min(log_product(2 * stakes), log_product(2 * stakes + 1)));
    within_tolerance = within_tolerance && std::abs(column.error_sum) <= rows * tolerance_;
  }

  MeanTestResult result{.rows = rows_};
  result.log_fail_evidence =
      log_of_sum(against) - std::log(static_cast<double>(2 * stakes * columns_.size()));
  result.log_pass_evidence = std::ranges::min(in_favour);
  result.worst = std::ranges::min_element(in_favour) - in_favour.begin();
  if (result.log_fail_evidence >= -std::log(rates_.false_fail)) {
    result.verdict = Verdict::fail;
    result.worst = std::ranges::max_element(against) - against.begin();
  } else if (result.log_pass_evidence >= -std::log(rates_.false_pass) && within_tolerance) {
    result.verdict = Verdict::pass;
  } else {
    result.more_rows = std::ceil(std::max(rows_for_verdict() - rows, rows / 4));
  }
  const Column& worst = columns_[result.worst];
  result.observed_mean = worst.hypothesis.mean + worst.error_sum / rows;
  result.observed_spread = std::sqrt(scatter(worst) / rows);
  result.shows_shift = std::ranges::any_of(columns_, [&](const Column& column) {
    const double shift = std::abs(column.error_sum) - rows * column.hypothesis.rounding;
    return !(shift <= 4.5 * std::sqrt(scatter(column)) * spread(column.hypothesis));
  });
  return result;
}

double MeanTest::fail_level() const {
  return std::log(static_cast<double>(2 * stakes * columns_.size()) / rates_.false_fail);
}

double MeanTest::rows_to_pass() const {
  double noise = 0;
  for (const Column& column : columns_)
    noise = std::max(noise, column.hypothesis.deviation / tolerance_);
  return std::ceil((80 * noise * noise + 60) * (std::log(rates_.false_pass) / std::log(1e-6)));
}

/// A product's growth per row is taken as that of rows which lie one deviation to either side.
double MeanTest::rows_to_fail(const std::vector<Hypothesis>& actual) const {
  double fastest = 0;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Hypothesis& claimed = columns_[i].hypothesis;
    const double bias =
        (std::abs(actual[i].mean - claimed.mean) - claimed.rounding) / spread(claimed);
    const double noise = actual[i].deviation / spread(claimed);
    for (const double stake : relative_stakes) {
      const auto gain = [&](double error) { return std::log1p(std::max(stake * error, -0.875)); };
      fastest = std::max(fastest, (gain(bias + noise) + gain(bias - noise)) / 2 -
                                      std::log1p(2 * stake * stake / 7));
    }
  }
  return fastest > 0 ? std::ceil(fail_level() / fastest) : infinity;
}

/// The plan for correct code and, once that is used up, what the biases seen so far would take.
double MeanTest::rows_for_verdict() const {
  const auto rows = static_cast<double>(rows_);
  const double pass_level = -std::log(rates_.false_pass);
  const double planned = rows_to_pass();
  double to_pass = 0;
  double to_fail = infinity;
  for (const Column& column : columns_) {
    const double noise = std::pow(column.hypothesis.deviation / tolerance_, 2);
    const double bias = rows_ == 0 ? 0 : std::abs(column.error_sum) / rows;
    const double margin = 1 - bias / tolerance_;
    const double stake = pass_stake(column.hypothesis, tolerance_);
    const double growth = stake * margin - stake * stake * (noise + margin * margin) / 2;
    to_pass = std::max(to_pass, growth > 0 ? pass_level / growth : infinity);
    const double excess = (bias - column.hypothesis.rounding) / spread(column.hypothesis);
    if (excess > 0) to_fail = std::min(to_fail, 22.0 / 7 * fail_level() / (excess * excess));
  }
  const double observed = std::min(to_pass, to_fail);
  return rows < planned || std::isinf(observed) ? planned : observed;
}

}  // namespace rloracle
