#include "rloracle/moments/link_factor.hpp"

#include <algorithm>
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

  /// Calls add(link, value) for the links that leave each node in turn, and then end_row().
  void for_each_row(const auto& add, const auto& end_row) const {
    auto next = values.begin();
    for (Index node = 0; node < stream.node_count(); ++node) {
      for (; next != values.end() && stream.links()[next->first].from == node; ++next) {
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
    const auto include = [&](const auto& x) {
      return chances.include(stream.links()[x.first].probability) && sizes.include(x.second);
    };
    if (std::ranges::all_of(values, include) &&
        chances.bits() + sizes.bits() <= SparseMatrix::word_bits) {
      RowCollector<Word> rows(columns);
      rows.reserve(stream.node_count(), values.size());
      for_each_row(
          [&](const Link& link, const Rational& value) {
            rows.add(column_of(link), chances.numerator(link.probability) * sizes.numerator(value));
          },
          [&] { rows.end_row(chances.denominator() * sizes.denominator()); });
      return std::move(rows).build();
    }
    MatrixBuilder rows(columns);
    for_each_row(
        [&](const Link& link, const Rational& value) {
          rows.add(column_of(link), link.probability * value);
        },
        [&] { rows.end_row(); });
    return std::move(rows).build();
  }
};

LinkFactor::LinkFactor(const EpisodeStream& stream, Values values) {
  static std::atomic<std::size_t> count;
  if (!values.empty())
    shared_ = std::make_shared<Shared>(Shared{stream, std::move(values), ++count});
}

std::size_t LinkFactor::size() const { return empty() ? 0 : shared_->values.size(); }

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
    Values product;
    auto other = many.begin();
    for (const auto& [link, value] : few) {
      other = std::ranges::lower_bound(other, many.end(), link, {}, &Values::value_type::first);
      if (other == many.end()) break;
      if (other->first == link) product.emplace_back(link, value * other->second);
    }
    return product;
  });
}

LinkFactor operator+(const LinkFactor& x, const LinkFactor& y) {
  using Values = LinkFactor::Values;
  if (x.empty() || y.empty()) return x.empty() ? y : x;
  return LinkFactor::remembered('+', x, y, [](const Values& left, const Values& right) {
    Values total;
    auto next = left.begin();
    for (auto [link, value] : right) {
      for (; next != left.end() && next->first < link; ++next) total.push_back(*next);
      if (next != left.end() && next->first == link) value += (next++)->second;
      if (value != 0) total.emplace_back(link, std::move(value));
    }
    total.insert(total.end(), next, left.end());
    return total;
  });
}

LinkFactor LinkFactor::onward() const {
  Shared& own = *shared_;
  if (!own.is_onward) {
    const auto goes_on = [&](const auto& x) { return own.stream.links()[x.first].to != no_index; };
    own.is_onward = std::ranges::all_of(own.values, goes_on);
    if (!*own.is_onward) {
      Values kept;
      std::ranges::copy_if(own.values, std::back_inserter(kept), goes_on);
      own.onward = {own.stream, std::move(kept)};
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
