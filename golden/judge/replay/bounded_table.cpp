#include "rloracle/judge/replay/bounded_table.hpp"

namespace rloracle {
namespace {

/// The ellipsoid takes memory in the square of this, and time in it for each assignment.
constexpr std::size_t most_ellipsoid_entries = 512;

}  // namespace

std::optional<std::size_t> Branches::decide(std::size_t options) {
  if (ways_ * options > most_) return std::nullopt;
  ways_ *= options;
  if (made_ == decisions_.size()) decisions_.push_back({0, options});
  return decisions_[made_++].chosen;
}

bool Branches::advance() {
  made_ = 0;
  ways_ = 1;
  while (!decisions_.empty() && ++decisions_.back().chosen == decisions_.back().options) {
    decisions_.pop_back();
  }
  return !decisions_.empty();
}

ErrorEllipsoid::ErrorEllipsoid(const std::vector<double>& bounds)
    : size_(bounds.size()), roundings_(static_cast<double>(size_)), products_(size_ * size_) {
  for (std::size_t i = 0; i < size_; ++i) products_[i * size_ + i] = bounds[i] * bounds[i];
}

void ErrorEllipsoid::assign(const std::vector<Assignment<TrackedNumber>>& changes) {
  const std::size_t count = changes.size();
  rows_.assign(count * size_, 0);
  block_.assign(count * count, 0);
  for (std::size_t a = 0; a < count; ++a) {
    double* row = &rows_[a * size_];
    double reach = 0;
    for (const TrackedNumber::Term& term : changes[a].value.terms()) {
      const double* source = &products_[term.entry * size_];
      for (std::size_t j = 0; j < size_; ++j) row[j] += term.weight * source[j];
      reach += term.weight * term.weight * source[term.entry];
    }
    for (std::size_t b = 0; b <= a; ++b) {
      for (const TrackedNumber::Term& term : changes[b].value.terms()) {
        block_[a * count + b] += term.weight * row[term.entry];
      }
    }
    // The second term stands for this matrix's own rounding.
    block_[a * count + a] += changes[a].value.slack * changes[a].value.slack + 0x1p-40 * reach;
  }
  const auto set = [&](std::size_t i, std::size_t j, double product) {
    products_[i * size_ + j] = products_[j * size_ + i] = product;
  };
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t j = 0; j < size_; ++j) set(changes[a].entry, j, rows_[a * size_ + j]);
  }
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b <= a; ++b)
      set(changes[a].entry, changes[b].entry, block_[a * count + b]);
  }
  roundings_ += static_cast<double>(count);
}

BoundedTable::BoundedTable(std::vector<double> values, std::vector<double> bounds,
                           const Errors& errors, Branches& branches)
    : values_(std::move(values)),
      bounds_(std::move(bounds)),
      updated_(values_.size()),
      errors_(errors),
      branches_(&branches) {
  if (errors.spread && values_.size() <= most_ellipsoid_entries) ellipsoid_.emplace(bounds_);
}

TrackedNumber BoundedTable::rounded(Number x, std::size_t roundings) const {
  // Each rounding may also flush a tiny float32 to zero, and a huge one overflows.
  const auto count = static_cast<double>(roundings);
  const double error = x.size < std::numeric_limits<float>::max() / 2
                           ? count * (errors_.roundoff * x.size + std::numeric_limits<float>::min())
                           : std::numeric_limits<double>::infinity();
  x.slack += error;
  x.size += error;
  return x;
}

std::size_t BoundedTable::best_of(const std::vector<std::size_t>& entries) const {
  return std::ranges::max(entries, {}, [&](std::size_t entry) { return values_[entry]; });
}

std::vector<std::size_t> BoundedTable::may_be_greatest(std::vector<std::size_t> entries) const {
  const std::size_t best = best_of(entries);
  std::erase_if(entries, [&](std::size_t entry) {
    return values_[entry] + bounds_[entry] < values_[best] - bounds_[best];
  });
  return entries;
}

TrackedNumber BoundedTable::greatest(const std::vector<std::size_t>& entries) const {
  const std::size_t best = best_of(entries);
  double reach = -std::numeric_limits<double>::infinity();
  for (const std::size_t entry : entries) {
    if (entry != best) reach = std::max(reach, bounds_[entry] - (values_[best] - values_[entry]));
  }
  if (reach < -bounds_[best]) return at(best);
  return Number(values_[best], std::max(reach, bounds_[best]));
}

TrackedNumber BoundedTable::one_of(const std::vector<Number>& options) {
  if (options.size() == 1) return options[0];
  const auto [least, most] = std::ranges::minmax(options, {}, &Number::value);
  const double half_spread = (most.value - least.value) / 2;
  double radius = 0;
  for (const Number& option : options) radius = std::max(radius, option.radius());
  if (half_spread > radius) {
    if (const auto chosen = branches_->decide(options.size())) return options[*chosen];
  }
  return Number(least.value + half_spread, half_spread + radius);
}

void BoundedTable::assign(const std::vector<Assignment<Number>>& changes) {
  if (ellipsoid_) ellipsoid_->assign(changes);
  for (const auto& [entry, number] : changes) {
    // fmin passes over NaN, which an unbounded error leaves behind.
    double bound = std::fmin(number.radius(), std::numeric_limits<double>::infinity());
    if (ellipsoid_) bound = std::fmin(bound, ellipsoid_->bound(entry));
    values_[entry] = number.value;
    bounds_[entry] = bound;
    updated_[entry] = true;
  }
}

}  // namespace rloracle
