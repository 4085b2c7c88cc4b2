#include "rloracle/rollouts/advantage_lattice.hpp"

#include <map>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/rules/rollouts.hpp"

namespace rloracle {
namespace {

/// An advantage that is longer counts as several edges.
constexpr long bits_of_one_edge = 128;

/// By node: the cell of each advantage.
using AdvantageCells = std::vector<std::map<Rational, Index>>;

}  // namespace

AdvantageLattice::AdvantageLattice(const RolloutChain& chain, const Experiment& experiment,
                                   bool with_signs) {
  if (!with_signs) {
    Layer layer;
    for (Index k = 0; k < chain.links.size(); ++k) {
      layer.edges.push_back({k, chain.links[k].from, chain.links[k].to, false});
    }
    layers.assign(2, layer);  // the last step of a rollout, and any other
    return;
  }

  const Rational fade = experiment.discount * experiment.lambda;
  AdvantageCells later(chain.size());
  std::size_t work = 0;
  for (std::size_t left = 1; left <= experiment.lookahead; ++left) {
    Layer& layer = layers.emplace_back();
    AdvantageCells cells(chain.size());
    const auto add = [&](Index link, Rational advantage, Index later_cell) {
      work += 1 + bit_length(mpq_denref(raw(advantage))) / bits_of_one_edge;
      if (work > most_lattice_edges) {
        throw LimitError(fmt::format(
            "the clip needs every value that an advantage can take, and over {} steps these arise "
            "in more than {} ways; lower --n or --time-limit, or take --lambda 0",
            left, most_lattice_edges));
      }
      const Index node = chain.links[link].from;
      const bool is_loss = advantage < experiment.advantage_shift;
      const auto [place, is_new] =
          cells[node].try_emplace(std::move(advantage), chain.size() + layer.part_of.size());
      if (is_new) layer.part_of.push_back(node);
      layer.edges.push_back({link, place->second, later_cell, is_loss});
    };
    for (Index k = 0; k < chain.links.size(); ++k) {
      const RolloutChain::Link& link = chain.links[k];
      if (left == 1 || !link.carries || fade == 0) {
        add(k, left == 1 ? link.last_error : link.error, link.to);
        continue;
      }
      for (const auto& [next, cell] : later[link.to]) add(k, link.error + fade * next, cell);
    }
    if (left > 1 && cells == later) return;
    later = std::move(cells);
  }
}

ClipSlopes::ClipSlopes(const Experiment& experiment) {
  for (const Rational& ratio : rollout_ratios(experiment)) {
    const auto slope = [&](int advantage) {
      return clipped_term<Rational>(ratio, advantage, experiment.clip, experiment.variation).slope;
    };
    of_gain.push_back(slope(1));
    of_loss.push_back(-slope(-1));
  }
}

}  // namespace rloracle
