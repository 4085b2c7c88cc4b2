#include "rloracle/rules/tree_search.hpp"

#include <array>

namespace rloracle {
namespace {

template <auto member, auto value>
void set_in_search(SearchVariation& variation) {
  variation.*member = value;
}

constexpr unsigned when_selecting = SearchForm::selection | SearchForm::alternating_game;
constexpr unsigned when_backing_up = SearchForm::backup | SearchForm::alternating_game;

template <Perspective view>
constexpr SearchForm wrong_perspective(std::string_view label, unsigned places = when_backing_up) {
  return {"mcts-wrong-perspective", label, places,
          set_in_search<&SearchVariation::perspective, view>};
}

template <Unvisited value>
constexpr SearchForm unvisited_form(std::string_view label) {
  return {"puct-unvisited", label, when_selecting,
          set_in_search<&SearchVariation::unvisited, value>};
}

template <TieRule rule>
constexpr SearchForm tie_form(std::string_view label) {
  return {"puct-ties", label, SearchForm::alternating_game,
          set_in_search<&SearchVariation::ties, rule>};
}

constexpr std::array known_search_forms = {
    wrong_perspective<Perspective::rewards_keep_sign>("rewards-keep-sign"),
    wrong_perspective<Perspective::leaf_of_other>("leaf"),
    wrong_perspective<Perspective::flips_always>("always-flipped", SearchForm::backup),
    wrong_perspective<Perspective::flips_never>("never-flipped"),
    wrong_perspective<Perspective::flips_never_from_end>("never-flipped-end",
                                                         SearchForm::alternating_game),
    wrong_perspective<Perspective::flips_at_leaf_only>("flipped-once"),
    wrong_perspective<Perspective::rewards_of_other>("rewards"),
    wrong_perspective<Perspective::opposite>("opposite"),
    wrong_perspective<Perspective::root_player>("root-player"),
    SearchForm{"puct-total-for-mean", "", when_selecting,
               set_in_search<&SearchVariation::total_for_mean, true>},
    SearchForm{"puct-parent-plus-one", "", when_selecting,
               set_in_search<&SearchVariation::parent_counts_itself, true>},
    unvisited_form<Unvisited::parent_value>("parent-value"),
    unvisited_form<Unvisited::parent_mean>("parent-mean"),
    unvisited_form<Unvisited::loss>("loss"),
    unvisited_form<Unvisited::infinite>("infinite"),
    SearchForm{"puct-growing-constant", "", when_selecting,
               set_in_search<&SearchVariation::constant_grows, true>},
    // In a whole search its two changes of sign cancel.
    SearchForm{"mcts-child-perspective", "", SearchForm::selection | SearchForm::backup,
               set_in_search<&SearchVariation::keeps_for_child, true>},
    SearchForm{"mcts-transpositions", "", SearchForm::alternating_game,
               set_in_search<&SearchVariation::shares_transpositions, true>},
    tie_form<TieRule::prior>("prior"),
    tie_form<TieRule::first>("first"),
    tie_form<TieRule::last>("last"),
};

}  // namespace

std::span<const SearchForm> search_forms() { return known_search_forms; }

}  // namespace rloracle
