#include <algorithm>
#include <map>

#include "rloracle/linear/vectors.hpp"

namespace rloracle {
namespace {

/// The numerators as words, if all fit and the entries that matter share one scale.
struct WordVector {
  std::vector<Word> numerators;
  Index scale = no_index;

  explicit WordVector(const EnclosureVector& x) {
    numerators.reserve(x.size());
    for (Index i = 0; i < x.size(); ++i) {
      if (!is_exactly_zero(x, i)) {
        if (scale == no_index) scale = x.scale_index(i);
        if (scale != x.scale_index(i) || mpz_fits_slong_p(x.numerator(i)) == 0) {
          numerators.clear();
          return;
        }
      }
      numerators.push_back(mpz_get_si(x.numerator(i)));
    }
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
        words_(x),
        result_(matrix.row_count()) {}

  EnclosureVector run() && {
    for (Index row = 0; row < pattern_.size(); ++row) {
      if (!sum_row_in_words(row)) sum_row(row);
      key_.offset_scale = is_exactly_zero(offset_, row) ? no_index : offset_.scale_index(row);
      if (key_.scales.empty() && key_.offset_scale == no_index) continue;
      key_.denominator = key_.scales.empty() ? Number(1) : entries_.denominator[row];
      if (recent_ == nullptr || recent_->first != key_) {
        const auto [place, fresh] = recipes_.try_emplace(key_);
        if (fresh) place->second = make_recipe();
        recent_ = &*place;
      }
      store(row, recent_->second);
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

  bool sum_row_in_words(Index row) {
    if constexpr (std::is_same_v<Number, Word>) {
      if (words_.numerators.empty()) return false;
      DoubleWord sum = 0;
      for (const Index k : pattern_.edges(row)) {
        sum += DoubleWord{entries_.coefficient[k]} * words_.numerators[pattern_.target[k]];
      }
      key_.scales.clear();
      if (words_.scale != no_index && !pattern_.edges(row).empty()) {
        mpz_set(raw(start_sum(words_.scale)), DoubleWordView(sum));
      }
      return true;
    }
    return false;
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
  WordVector words_;
  EnclosureVector result_;

  Key key_;
  std::vector<Integer> sums_;
  Integer total_;
  std::map<Key, Recipe> recipes_;
  std::map<std::pair<Integer, Integer>, Index> known_scales_;  // by denominator and radius
  const std::pair<const Key, Recipe>* recent_ = nullptr;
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
