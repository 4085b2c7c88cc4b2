#include "rloracle/search/search_check.hpp"

#include <algorithm>

#include "rloracle/rules/named.hpp"
#include "rloracle/rules/tabular_learner.hpp"
#include "rloracle/search/visit_matching.hpp"

namespace rloracle::games {
namespace {

using SearchForms = std::vector<FaultForm>;

/// In simulations spent on the ties of one position.
constexpr long effort_for_verdict = 1'000'000;
constexpr long effort_for_cause = 10'000;

SearchForms forms_in_game() { return forms_of(search_faults(), place::game); }

SearchSettings with_forms(SearchSettings settings, const SearchForms& forms) {
  for (const FaultForm form : forms) settings.variation.add(form);
  return settings;
}

/// The candidates that fit best: with the fewest positions undecided, and then with the fewest that
/// need unusual ties. The rules for ties are candidates only against one that was declared.
std::vector<SearchForms> best_explanations(const VisitMatcher& matcher,
                                           const SearchSettings& settings,
                                           std::size_t most_undecided) {
  SearchForms forms = forms_in_game();
  if (!settings.variation.has(fault::puct_ties)) {
    std::erase_if(forms, [](FaultForm form) { return form.is(fault::puct_ties); });
  }
  std::vector<SearchForms> best;
  std::pair least(matcher.searched().size(), std::size_t{0});
  const auto consider = [&](const SearchForms& candidate) {
    const VisitFit fit = matcher.fit(with_forms(settings, candidate), effort_for_cause);
    const std::pair cost(fit.undecided, fit.by_other_ties);
    if (fit.refuted != nullptr || cost > least || fit.undecided > most_undecided) return;
    if (cost < least) best.clear();
    least = cost;
    if (best.empty() || best.front().size() == candidate.size()) best.push_back(candidate);
  };
  for (const FaultForm form : forms) consider({form});
  if (!best.empty() && least.first == 0) return best;
  for (auto first = forms.begin(); first != forms.end(); ++first) {
    for (auto second = first + 1; second != forms.end(); ++second) {
      if (first->fault != second->fault) consider({*first, *second});
    }
  }
  return best;
}

void explain(SearchReport& report, const VisitMatcher& matcher, const SearchSettings& settings) {
  // While the declared search may yet be right, only one that gives every count is worth a mention.
  const std::vector<SearchForms> best = best_explanations(
      matcher, settings, report.verdict == Verdict::fail ? report.positions - 1 : 0);
  if (best.empty()) return;
  const SearchForms& forms = best.front();
  if (std::ranges::any_of(
          best, [&](const SearchForms& other) { return other[0].fault != forms[0].fault; })) {
    return;
  }
  for (const FaultForm form : forms) report.explanation.push_back(form.name());
  if (report.verdict == Verdict::fail) report.cause = forms[0].fault;
}

enum class FormStanding { excluded, without_effect, not_excluded };

/// The faulty search may break ties in another way than the right one that fits. Counts that need
/// unusual ties exclude it only if no way of breaking them lets it give them.
FormStanding standing_of(FaultForm form, const VisitMatcher& matcher,
                         const SearchSettings& declared, std::optional<FaultForm> fitted) {
  bool shows = false;
  for (const FaultForm rule : tie_rules(declared.variation)) {
    const SearchSettings right = with_forms(declared, {rule});
    const SearchSettings faulty = with_forms(right, {form});
    if (std::ranges::all_of(matcher.searched(), [&](const SearchedPosition& at) {
          return matcher.counts_at(at, faulty) == matcher.counts_at(at, right);
        })) {
      continue;
    }
    shows = shows || rule == fitted.value_or(rule);
    if (std::ranges::all_of(matcher.searched(), [&](const SearchedPosition& at) {
          return matcher.counts_at(at, faulty) == at.visits;
        })) {
      return FormStanding::not_excluded;
    }
  }
  if (!shows) return FormStanding::without_effect;
  const bool may_fit =
      !fitted && matcher.fit(with_forms(declared, {form}), effort_for_cause).refuted == nullptr;
  return may_fit ? FormStanding::not_excluded : FormStanding::excluded;
}

/// A fault is excluded only if all of its forms are. Returns whether any form is.
bool sort_out_faults(SearchReport& report, const VisitMatcher& matcher,
                     const SearchSettings& settings, std::optional<FaultForm> fitted) {
  std::vector<std::pair<const Fault*, FormStanding>> standings;
  bool any_excluded = false;
  for (const FaultForm form : forms_in_game()) {
    const Fault& fault = *form.fault;
    if (fault.convention) continue;
    const FormStanding standing = standing_of(form, matcher, settings, fitted);
    any_excluded = any_excluded || standing == FormStanding::excluded;
    if (standings.empty() || standings.back().first != &fault)
      standings.emplace_back(&fault, standing);
    standings.back().second = std::max(standings.back().second, standing);
  }
  for (const auto& [fault, standing] : standings) {
    (standing == FormStanding::excluded       ? report.excluded
     : standing == FormStanding::not_excluded ? report.not_excluded
                                              : report.without_effect)
        .push_back(fault);
  }
  return any_excluded;
}

/// Any move onto a mark refutes every search at once.
std::optional<SearchMiss> illegal_visit(const VisitMatcher& matcher,
                                        const SearchSettings& settings) {
  for (const SearchedPosition& at : matcher.searched()) {
    for (Index cell = 0; cell < cell_count; ++cell) {
      if (at.visits[cell] > 0 && positions()[at.position].label[cell] != '.') {
        return SearchMiss{at.position, matcher.counts_at(at, settings), at.visits};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Variation search_conventions(const std::vector<std::string>& names) {
  std::vector<std::string> offered;
  for (const FaultForm form : forms_in_game()) {
    if (form.fault->convention) offered.push_back(form.name());
  }
  Variation declared;
  for (const std::string& name : names) {
    const FaultForm form = fault_form_named(
        named(offered, name, "convention of a search", std::identity{}), search_faults(), true);
    if (declared.has(*form.fault)) {
      throw InputError(fmt::format("{} is declared twice; keep one", form.fault->name));
    }
    declared.add(form);
  }
  return declared;
}

SearchReport check_search(const Guide& guide, std::span<const VisitCounts> visits,
                          const SearchSettings& settings, double value_rounding) {
  const VisitMatcher matcher(guide, visits, value_rounding);
  SearchReport report;
  report.positions = matcher.searched().size();
  report.miss = illegal_visit(matcher, settings);
  if (report.miss) {
    report.verdict = Verdict::fail;
    report.cause = &fault::max_over_illegal_actions;
    report.explanation = {std::string(report.cause->name)};
    return report;
  }
  const VisitFit fit = matcher.fit(settings, effort_for_verdict);
  report.undecided = fit.undecided;
  if (fit.complete()) {
    const bool tells = sort_out_faults(report, matcher, settings, fit.rule);
    if (tells && report.not_excluded.empty()) report.verdict = Verdict::pass;
    return report;
  }
  if (fit.refuted != nullptr) report.verdict = Verdict::fail;
  const SearchedPosition& at = fit.refuted != nullptr ? *fit.refuted : *fit.first_undecided;
  report.miss = {at.position, matcher.counts_at(at, settings), at.visits};
  explain(report, matcher, settings);
  return report;
}

}  // namespace rloracle::games
