#include "rloracle/linear/cancellation.hpp"

namespace rloracle::linear {

template <class Number>
std::vector<Integer> suspects_of_ring(const IntegerSystem<Number>& system,
                                      const Integer& primes_of_b) {
  constexpr long most_bits = 512;
  if (system.coefficient.size() != system.size()) return {};
  Integer primes = primes_of_b;
  for (Index i = 0; i < system.size(); ++i) {
    primes = lcm(primes, Integer(system.diagonal[i]) * system.coefficient[i]);
    if (bit_length(primes) > most_bits) return {};
  }
  return {std::move(primes)};
}

template <class Number>
std::vector<Integer> suspects_of_dead_ends(const IntegerSystem<Number>& system,
                                           const EnclosureVector& b,
                                           const std::vector<Integer>& numerators) {
  constexpr std::size_t widest_junction = 16;
  const Graph& pattern = system.pattern;
  /// With the dead ends behind it folded in, a row reads q x = r Σ c x' over its open edges.
  struct Row {
    Integer q;
    Integer r = 1;
    std::size_t open = 0;
    /// Once it is part of a dead end: the row before it.
    Index before = no_index;
  };
  const auto is_tip = [&](Index i, std::size_t open) {
    return open == 1 && b.numerator(i).sign() == 0;
  };
  std::vector<Index> tips;
  for (Index i = 0; i < system.size(); ++i) {
    if (is_tip(i, pattern[i].size())) tips.push_back(i);
  }
  if (tips.empty()) return {};
  std::vector<Row> rows;
  for (Index i = 0; i < system.size(); ++i)
    rows.push_back({system.diagonal[i], 1, pattern[i].size()});

  std::vector<Integer> suspects;
  std::vector<bool> is_folded(pattern.target.size());
  while (!tips.empty()) {
    const Index tip = tips.back();
    tips.pop_back();
    Row& row = rows[tip];
    if (row.open != 1) continue;
    Index out = pattern.first[tip];
    while (is_folded[out]) ++out;
    row.before = pattern.target[out];
    const Integer& p = suspects.emplace_back(row.r * system.coefficient[out]);
    if (pattern[row.before].size() > widest_junction) continue;
    Row& before = rows[row.before];
    for (const Index back : pattern.edges(row.before)) {
      if (pattern.target[back] != tip) continue;
      before.q = before.q * row.q - before.r * system.coefficient[back] * p;
      before.r *= row.q;
      is_folded[back] = true;
      if (is_tip(row.before, --before.open)) tips.push_back(row.before);
    }
    row.q = Integer();
    row.r = Integer();
  }
  if (suspects.size() < system.size() / 4) return {};
  for (Index i = 0; i < system.size(); ++i) {
    if (rows[i].before == no_index) suspects.push_back(numerators[i]);
  }
  return suspects;
}

template std::vector<Integer> suspects_of_ring(const IntegerSystem<Word>&, const Integer&);
template std::vector<Integer> suspects_of_ring(const IntegerSystem<Integer>&, const Integer&);
template std::vector<Integer> suspects_of_dead_ends(const IntegerSystem<Word>&,
                                                    const EnclosureVector&,
                                                    const std::vector<Integer>&);
template std::vector<Integer> suspects_of_dead_ends(const IntegerSystem<Integer>&,
                                                    const EnclosureVector&,
                                                    const std::vector<Integer>&);

}  // namespace rloracle::linear
