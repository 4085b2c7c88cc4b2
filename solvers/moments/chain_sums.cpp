#include "rloracle/moments/chain_sums.hpp"

namespace rloracle {
namespace {

SparseMatrix chain_transitions(const Chain& chain, const Rational& factor) {
  MatrixBuilder matrix(static_cast<Index>(chain.size()));
  for (const std::vector<Arc>& arcs : chain) {
    for (const Arc& arc : arcs) {
      if (!arc.terminated && factor != 0) matrix.add(arc.next_state, factor * arc.probability);
    }
    matrix.end_row();
  }
  return std::move(matrix).build();
}

}  // namespace

ChainSums::ChainSums(const Chain& chain, const Rational& factor, const Accuracy& accuracy)
    : chain_(chain), transitions_(chain_transitions(chain, factor)), accuracy_(accuracy) {}

std::vector<Enclosure> ChainSums::of(
    const std::function<Enclosure(Index, const Arc&)>& term) const {
  std::vector<Enclosure> one_step(chain_.size());
  for (Index state = 0; state < chain_.size(); ++state) {
    for (const Arc& arc : chain_[state]) {
      const Enclosure value = term(state, arc);
      if (value.lower != 0 || value.upper != 0) one_step[state] += arc.probability * value;
    }
    if (accuracy_.bits) one_step[state] = one_step[state].rounded_outward(*accuracy_.bits);
  }
  return of(EnclosureVector(one_step));
}

std::vector<Enclosure> ChainSums::of(const EnclosureVector& one_step) const {
  return solve_linear(transitions_, one_step, accuracy_).enclosures();
}

}  // namespace rloracle
