#include "rloracle/moments/link_factor.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>

namespace rloracle {
namespace {

/// The common denominator of some fractions, for as long as it and their numerators fit words.
class WordScale {
 public:
  /// False once they do not.
  [[nodiscard]] bool include(const Rational& x) {
    constexpr long most_bits = SparseMatrix::word_bits;
    const mpz_srcptr below = mpq_denref(raw(x));
    if (std::max(bit_length(mpq_numref(raw(x))), bit_length(below)) > most_bits) return false;
    magnitude_ = std::max(magnitude_, magnitude_bits(x));
    const Word own = mpz_get_si(below);
    if (denominator_ % own == 0) return true;
    const Word missing = own / std::gcd(own, denominator_);
    if (bit_length(denominator_) + bit_length(missing) > most_bits) return false;
    denominator_ *= missing;
    return true;
  }

  [[nodiscard]] Word denominator() const { return denominator_; }
  /// Bounds the length of the denominator and of every numerator.
  [[nodiscard]] long bits() const { return bit_length(denominator_) + magnitude_; }
  [[nodiscard]] Word numerator(const Rational& x) const {
    return mpz_get_si(mpq_numref(raw(x))) * (denominator_ / mpz_get_si(mpq_denref(raw(x))));
  }

 private:
  Word denominator_ = 1;
  long magnitude_ = 0;
};

/// Collects a factor whose values come from pairs of two others' numbers, each worked out once
/// while it recurs.
class Combination {
 public:
  template <class Combine>
  void add(Index link, Index left, Index right, const Combine& combine) {
    Recent& recent = recent_[(left * 31 + right) % recent_.size()];
    if (recent.left != left || recent.right != right) {
      Rational number = combine();
      recent = {left, right, number.is_zero() ? no_index : Index(values_.numbers.size())};
      if (recent.place != no_index) values_.numbers.push_back(std::move(number));
    }
    if (recent.place != no_index) values_.entries.emplace_back(link, recent.place);
  }
  [[nodiscard]] LinkFactor::Values take() { return std::move(values_); }

 private:
  struct Recent {
    Index left = no_index;
    Index right = no_index;
    Index place = no_index;
  };

  std::array<Recent, 128> recent_;
  LinkFactor::Values values_;
};

}  // namespace

struct LinkFactor::Shared {
  const EpisodeStream& stream;
  Values values;
  /// Rises with each new factor.
  std::size_t serial;

  /// By operation and the older operand's serial. So what a column derives goes with its factors.
  std::map<std::pair<char, std::size_t>, LinkFactor> results;
  std::optional<bool> is_onward;
  LinkFactor onward;
  std::optional<EnclosureVector> means;
  std::optional<SparseMatrix> matrix;
  std::optional<Divergence> divergence;

  /// Calls add(link, place of its value) for the links that leave each node in turn, and then
  /// end_row().
  void for_each_row(const auto& add, const auto& end_row) const {
    auto next = values.entries.begin();
    for (Index node = 0; node < stream.node_count(); ++node) {
      for (; next != values.entries.end() && stream.links()[next->first].from == node; ++next) {
        add(stream.links()[next->first], next->second);
      }
      end_row();
    }
  }

  /// Probability times value, by the node that a link leaves and the column that it is given.
  [[nodiscard]] SparseMatrix weights(Index columns, const auto& column_of) const {
    using Link = EpisodeStream::Link;
    WordScale chances;
    WordScale sizes;
    const auto fits_chance = [&](const auto& x) {
      return chances.include(stream.links()[x.first].probability);
    };
    if (std::ranges::all_of(values.numbers, [&](const Rational& x) { return sizes.include(x); }) &&
        std::ranges::all_of(values.entries, fits_chance) &&
        chances.bits() + sizes.bits() <= SparseMatrix::word_bits) {
      std::vector<Word> tops;
      tops.reserve(values.numbers.size());
      for (const Rational& x : values.numbers) tops.push_back(sizes.numerator(x));
      RowCollector<Word> rows(columns);
      rows.reserve(stream.node_count(), values.entries.size());
      for_each_row(
          [&](const Link& link, Index place) {
            rows.add(column_of(link), chances.numerator(link.probability) * tops[place]);
          },
          [&] { rows.end_row(chances.denominator() * sizes.denominator()); });
      return std::move(rows).build();
    }
    MatrixBuilder rows(columns);
    for_each_row(
        [&](const Link& link, Index place) {
          rows.add(column_of(link), link.probability * values.numbers[place]);
        },
        [&] { rows.end_row(); });
    return std::move(rows).build();
  }
};

LinkFactor::LinkFactor(const EpisodeStream& stream, Values values) {
  static std::atomic<std::size_t> count;
  if (!values.entries.empty())
    shared_ = std::make_shared<Shared>(Shared{stream, std::move(values), ++count});
}

std::size_t LinkFactor::size() const { return empty() ? 0 : shared_->values.entries.size(); }

template <class Make>
LinkFactor LinkFactor::remembered(char operation, const LinkFactor& x, const LinkFactor& y,
                                  Make make) {
  const auto [older, newer] = std::minmax({x.shared_.get(), y.shared_.get()},
                                          [](auto* a, auto* b) { return a->serial < b->serial; });
  const auto [place, is_new] = newer->results.try_emplace({operation, older->serial});
  if (is_new) place->second = {newer->stream, make(x.shared_->values, y.shared_->values)};
  return place->second;
}

LinkFactor operator*(const LinkFactor& x, const LinkFactor& y) {
  using Values = LinkFactor::Values;
  if (x.empty() || y.empty()) return {};
  if (x.size() > y.size()) return y * x;
  return LinkFactor::remembered('*', x, y, [](const Values& few, const Values& many) {
    Combination product;
    auto other = many.entries.begin();
    for (const std::pair<Index, Index>& own : few.entries) {
      if (other != many.entries.end() && other->first < own.first) {
        other = std::lower_bound(other, many.entries.end(), std::pair(own.first, Index{0}));
      }
      if (other == many.entries.end()) break;
      if (other->first != own.first) continue;
      product.add(own.first, own.second, other->second,
                  [&] { return few.numbers[own.second] * many.numbers[other->second]; });
      ++other;
    }
    return product.take();
  });
}

LinkFactor operator+(const LinkFactor& x, const LinkFactor& y) {
  using Values = LinkFactor::Values;
  if (x.empty() || y.empty()) return x.empty() ? y : x;
  return LinkFactor::remembered('+', x, y, [](const Values& left, const Values& right) {
    Combination total;
    auto first = left.entries.begin();
    auto second = right.entries.begin();
    while (first != left.entries.end() || second != right.entries.end()) {
      const Index first_link = first != left.entries.end() ? first->first : no_index;
      const Index second_link = second != right.entries.end() ? second->first : no_index;
      const Index i = first_link <= second_link ? (first++)->second : no_index;
      const Index j = second_link <= first_link ? (second++)->second : no_index;
      total.add(std::min(first_link, second_link), i, j, [&] {
        if (i == no_index) return right.numbers[j];
        return j == no_index ? left.numbers[i] : left.numbers[i] + right.numbers[j];
      });
    }
    return total.take();
  });
}

LinkFactor LinkFactor::onward() const {
  Shared& own = *shared_;
  if (!own.is_onward) {
    const auto goes_on = [&](const auto& x) { return own.stream.links()[x.first].to != no_index; };
    own.is_onward = std::ranges::all_of(own.values.entries, goes_on);
    if (!*own.is_onward) {
      Combination kept;
      for (const std::pair<Index, Index>& x : own.values.entries) {
        if (goes_on(x))
          kept.add(x.first, x.second, 0, [&] { return own.values.numbers[x.second]; });
      }
      own.onward = {own.stream, kept.take()};
    }
  }
  return *own.is_onward ? *this : own.onward;
}

const EnclosureVector& LinkFactor::means() const {
  Shared& own = *shared_;
  if (!own.means) {
    own.means = apply(own.weights(1, [](const auto& /*link*/) { return Index{0}; }),
                      over_one_denominator(std::vector<Rational>{1}));
  }
  return *own.means;
}

const SparseMatrix& LinkFactor::matrix() const {
  Shared& own = *shared_;
  if (!own.matrix) {
    own.matrix = own.weights(own.stream.node_count(), [](const auto& link) { return link.to; });
  }
  return *own.matrix;
}

Divergence& LinkFactor::divergence() const {
  if (!shared_->divergence) shared_->divergence.emplace(matrix());
  return *shared_->divergence;
}

}  // namespace rloracle
