#include <algorithm>
#include <array>
#include <map>

#include "rloracle/linear/vectors.hpp"

namespace rloracle {
namespace {

/// What a vector's entries have in common, apart from those that are exactly zero.
struct Uniformity {
  /// Their scale, or no_index if there are none.
  Index scale = no_index;
  bool share_scale = true;
  /// The most limbs in a numerator.
  std::size_t limbs = 0;
  /// The two lowest limbs, joined by "or".
  mp_limb_t low_bits = 0;
  mp_limb_t high_bits = 0;

  explicit Uniformity(const EnclosureVector& x) {
    for (Index i = 0; i < x.size() && share_scale; ++i) {
      if (is_exactly_zero(x, i)) continue;
      share_scale = scale == no_index || scale == x.scale_index(i);
      scale = x.scale_index(i);
      limbs = std::max(limbs, mpz_size(x.numerator(i)));
      low_bits |= mpz_getlimbn(x.numerator(i), 0);
      high_bits |= mpz_getlimbn(x.numerator(i), 1);
    }
  }

  /// The length of the longest numerator, if that has at most two limbs.
  [[nodiscard]] long bits() const {
    return static_cast<long>(limbs == 2 ? 64 + std::bit_width(high_bits)
                                        : std::bit_width(low_bits));
  }
};

/// Works out matrix x + offset. Rows that draw on the same scales share the scale of their result.
template <class Number>
class Application {
 public:
  Application(const SparseMatrix& matrix, const Entries<Number>& entries, const EnclosureVector& x,
              const EnclosureVector& offset)
      : pattern_(matrix.pattern()),
        entries_(entries),
        x_(x),
        offset_(offset),
        norm_(x.is_exact() ? Rational(0) : matrix.norm()),
        result_(matrix.row_count()) {}

  EnclosureVector run() && {
    const Uniformity of_x(x_);
    if (of_x.scale == no_index) return offset_;
    const Uniformity of_offset(offset_);
    const auto& below = entries_.denominator;
    if (of_x.share_scale && of_offset.share_scale && !below.empty() &&
        std::ranges::count(below, below[0]) == std::ssize(below)) {
      key_ = {{of_x.scale}, of_offset.scale, below[0]};
      const Recipe recipe = make_recipe();
      result_.reserve_limbs(below.size() * (std::max(of_x.limbs, of_offset.limbs) + 1));
      if (!run_in_words(recipe, of_x, of_offset)) run_with_one_recipe(recipe);
    } else {
      run_with_recipe_per_row();
    }
    return std::move(result_);
  }

 private:
  struct Key {
    std::vector<Index> scales;
    Index offset_scale = no_index;
    Number denominator = 1;

    friend bool operator==(const Key&, const Key&) = default;
    friend bool operator<(const Key& x, const Key& y) {
      if (x.denominator != y.denominator) return x.denominator < y.denominator;
      return std::tie(x.offset_scale, x.scales) < std::tie(y.offset_scale, y.scales);
    }
  };

  /// What brings each partial sum, and the offset, to the result's scale.
  struct Recipe {
    std::vector<Integer> multipliers;
    Integer offset_multiplier;
    Index scale = 0;
  };

  Integer& start_sum(Index scale) {
    key_.scales.push_back(scale);
    if (sums_.size() < key_.scales.size()) sums_.emplace_back();
    return sums_[key_.scales.size() - 1];
  }

  void run_with_recipe_per_row() {
    const std::pair<const Key, Recipe>* recent = nullptr;
    for (Index row = 0; row < pattern_.size(); ++row) {
      sum_row(row);
      key_.offset_scale = is_exactly_zero(offset_, row) ? no_index : offset_.scale_index(row);
      if (key_.scales.empty() && key_.offset_scale == no_index) continue;
      key_.denominator = key_.scales.empty() ? Number(1) : entries_.denominator[row];
      if (recent == nullptr || recent->first != key_) {
        const auto [place, fresh] = recipes_.try_emplace(key_);
        if (fresh) place->second = make_recipe();
        recent = &*place;
      }
      store(row, recent->second);
    }
  }

  void run_with_one_recipe(const Recipe& recipe) {
    sums_.resize(1);
    for (Index row = 0; row < pattern_.size(); ++row) {
      sum_row(row);
      if (key_.scales.empty() && is_exactly_zero(offset_, row)) continue;
      if (key_.scales.empty()) sums_[0] = 0;
      store(row, recipe);
    }
  }

  /// The same for exact words, if no sum can overflow.
  bool run_in_words(const Recipe& recipe, const Uniformity& of_x, const Uniformity& of_offset) {
    if constexpr (std::is_same_v<Number, Word>) {
      if (!result_.is_exact() || std::max(of_x.limbs, of_offset.limbs) > 2) return false;
      Word largest_sum = 0;
      for (Index row = 0; row < pattern_.size(); ++row) {
        Word sum = 0;
        for (const Index k : pattern_.edges(row)) sum += std::abs(entries_.coefficient[k]);
        largest_sum |= sum;
      }
      const long product_bits =
          of_x.bits() + bit_length(largest_sum) + bit_length(recipe.multipliers[0]);
      const long offset_bits = of_offset.bits() + bit_length(recipe.offset_multiplier);
      if (std::max(product_bits, offset_bits) > 125) return false;
      of_x.bits() < 64 ? sum_words<Word>(recipe) : sum_words<DoubleWord>(recipe);
      return true;
    }
    return false;
  }

  template <class Numerator>
  void sum_words(const Recipe& recipe) {
    const DoubleWord multiplier = to_double_word(raw(recipe.multipliers[0]));
    const DoubleWord offset_multiplier = to_double_word(raw(recipe.offset_multiplier));
    std::vector<Numerator> x(x_.size());
    for (Index i = 0; i < x_.size(); ++i) {
      x[i] = static_cast<Numerator>(to_double_word(x_.numerator(i)));
    }
    // Gathering comes first, so that its cache misses overlap.
    constexpr Index batch = 256;
    std::array<DoubleWord, batch> sums;
    for (Index first = 0; first < pattern_.size(); first += batch) {
      const IndexRange rows(first, std::min(first + batch, pattern_.size()));
      for (const Index row : rows) {
        DoubleWord sum = 0;
        for (const Index k : pattern_.edges(row)) {
          sum += DoubleWord{entries_.coefficient[k]} * x[pattern_.target[k]];
        }
        sums[row - first] = sum;
      }
      for (const Index row : rows) {
        const DoubleWord offset = to_double_word(offset_.numerator(row)) * offset_multiplier;
        result_.set(row, DoubleWordView(sums[row - first] * multiplier + offset), recipe.scale);
      }
    }
  }

  /// One partial sum for each scale that the row meets.
  void sum_row(Index row) {
    key_.scales.clear();
    for (const Index k : pattern_.edges(row)) {
      const Index column = pattern_.target[k];
      if (is_exactly_zero(x_, column)) continue;
      const auto place = std::ranges::find(key_.scales, x_.scale_index(column));
      if (place == key_.scales.end()) {
        set_product(start_sum(x_.scale_index(column)), x_.numerator(column),
                    entries_.coefficient[k]);
      } else {
        add_product(sums_[place - key_.scales.begin()], x_.numerator(column),
                    entries_.coefficient[k]);
      }
    }
  }

  Recipe make_recipe() {
    CommonDenominator of_x;
    for (const Index scale : key_.scales) of_x.include(x_.scales()[scale]);
    const Integer row_denominator = key_.denominator;
    const Integer of_product = of_x.value * row_denominator;
    CommonDenominator common{of_product, lcm(of_x.primes, row_denominator)};
    const Scale none;
    const Scale& of_offset =
        key_.offset_scale == no_index ? none : offset_.scales()[key_.offset_scale];
    common.include(of_offset);

    Recipe recipe{{}, common.multiplier(of_offset.denominator)};
    const Integer rest = common.multiplier(of_product);
    Integer widest = 0;
    for (const Index index : key_.scales) {
      const Scale& scale = x_.scales()[index];
      recipe.multipliers.push_back(of_x.multiplier(scale.denominator) * rest);
      if (scale.radius != 0) widest = std::max(widest, scale.radius * recipe.multipliers.back());
    }
    Integer radius = of_offset.radius * recipe.offset_multiplier;
    if (widest != 0) radius += round_up(norm_ * (widest * row_denominator));
    const auto [place, fresh] = known_scales_.try_emplace({common.value, radius});
    if (fresh) {
      place->second =
          result_.add_scale({std::move(common.value), std::move(radius), std::move(common.primes)});
    }
    recipe.scale = place->second;
    return recipe;
  }

  void store(Index row, const Recipe& recipe) {
    if (recipe.multipliers.size() == 1 && recipe.multipliers[0] == 1) {
      total_.swap(sums_[0]);
    } else {
      total_ = 0;
      for (std::size_t k = 0; k < recipe.multipliers.size(); ++k) {
        add_product(total_, raw(sums_[k]), recipe.multipliers[k]);
      }
    }
    if (key_.offset_scale != no_index) {
      add_product(total_, offset_.numerator(row), recipe.offset_multiplier);
    }
    result_.set(row, raw(total_), recipe.scale);
  }

  const Graph& pattern_;
  const Entries<Number>& entries_;
  const EnclosureVector& x_;
  const EnclosureVector& offset_;
  Rational norm_;
  EnclosureVector result_;

  Key key_;
  std::vector<Integer> sums_;
  Integer total_;
  std::map<Key, Recipe> recipes_;
  std::map<std::pair<Integer, Integer>, Index> known_scales_;  // by denominator and radius
};

}  // namespace

EnclosureVector apply(const SparseMatrix& matrix, const EnclosureVector& x,
                      const EnclosureVector& offset) {
  return matrix.visit(
      [&](const auto& entries) { return Application(matrix, entries, x, offset).run(); });
}

EnclosureVector apply(const SparseMatrix& matrix, const EnclosureVector& x) {
  return apply(matrix, x, EnclosureVector(matrix.row_count()));
}

}  // namespace rloracle
