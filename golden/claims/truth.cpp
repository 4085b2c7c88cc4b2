#include "rloracle/claims/truth.hpp"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/approximation/linear_values.hpp"
#include "rloracle/claims/best_probability.hpp"
#include "rloracle/claims/exact_runs.hpp"
#include "rloracle/claims/policy_change.hpp"
#include "rloracle/claims/single_update.hpp"
#include "rloracle/core/accuracy.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/core/offered.hpp"
#include "rloracle/core/rounded_inputs.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/iterative/iterate.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle {
namespace {

constexpr long most_claimed_steps = 1'000'000;
/// Up to here, fractions cost no more than digits.
constexpr Index few_states = 250;

void require_empty(std::string_view user, std::string_view column, const std::string& cell) {
  if (cell.empty()) return;
  throw InputError(fmt::format("{} has no use for the {} {}; leave that cell empty", user, column,
                               quoted_text(cell)));
}

Rational update_truth(const Claim& claim) {
  require_empty("an update", "model", claim.model);
  require_empty("an update", "policy", claim.policy);
  require_empty("an update", "start", claim.start);
  require_empty("an update", "state", claim.state);
  NamedInputs inputs = NamedInputs::parse(claim.given);
  if (claim.discount) inputs.set("gamma", to_text(*claim.discount));
  const std::string action = folded(cell_label(claim.action));
  std::vector<std::string> known;
  for (const UpdateLine& line : work_update(claim.update, std::move(inputs))) {
    const bool same_action = action == line.action || "a" + action == line.action;
    if (folded(line.quantity) == folded(claim.quantity) && same_action) return line.value;
    known.push_back(line.quantity + (line.action.empty() ? "" : " of " + line.action));
  }
  throw InputError(fmt::format("this update has no {}{}; it has {}", quoted_text(claim.quantity),
                               action.empty() ? "" : " of " + quoted_text(claim.action),
                               fmt::join(known, ", ")));
}

/// Turns the cells of one claim about a model into a question, and answers it.
class Inquiry {
 public:
  Inquiry(const Claim& claim, const Effort& effort, Workbench& bench)
      : claim_(claim),
        effort_(effort),
        bench_(bench),
        model_(bench.model(claim)),
        mdp_(model_.mdp),
        given_(NamedInputs::parse(claim.given)) {}

  ClaimTruth truth() {
    using Method = Enclosure (Inquiry::*)();
    static constexpr std::array<std::pair<std::string_view, Method>, 9> others = {
        {{"probability", &Inquiry::probability},
         {"states", &Inquiry::states},
         {"sweeps", &Inquiry::sweeps},
         {"policies", &Inquiry::policies},
         {"arrival", &Inquiry::arrival},
         {"policy_change", &Inquiry::policy_change},
         {"best_probability", &Inquiry::best_share},
         {"best_J", &Inquiry::best_objective},
         {"td_weight", &Inquiry::td_weight}}};
    const std::string wanted = folded(claim_.quantity);
    for (const QuantityInfo& entry : quantities) {
      if (folded(entry.name) == wanted) return solved(entry);
    }
    for (const auto& [name, method] : others) {
      if (folded(name) == wanted) return {(this->*method)()};
    }
    std::vector<std::string_view> known = {"optimal_action"};
    for (const QuantityInfo& entry : quantities) known.push_back(entry.name);
    for (const auto& other : others) known.push_back(other.first);
    throw InputError(fmt::format("{} is not a quantity of a model; choose from {}",
                                 quoted_text(claim_.quantity), fmt::join(known, ", ")));
  }

  OptimalActions optimal_actions() {
    require_optimal();
    const Index here = state();
    if (mdp_.is_terminal(here)) {
      throw InputError(
          fmt::format("state {} is terminal; name one with actions", quoted_text(claim_.state)));
    }
    const Solution& solution = solution_for(Quantity::v, std::nullopt, std::nullopt, false);
    OptimalActions found;
    for (const Index pair : mdp_.pairs(here)) {
      if (solution.control->optimal[pair]) found.candidates.push_back(mdp_.action_of(pair));
    }
    found.proven = !solution.digits || found.candidates.size() == 1;
    return found;
  }

 private:
  // The cells. Each reader marks its cell as used.

  Index state() {
    used_.insert("state");
    return claimed_label(mdp_.states(), claim_.state, "state");
  }
  Index action() {
    used_.insert("action");
    return claimed_label(mdp_.actions(), claim_.action, "action");
  }
  Index pair() {
    const Index here = state();
    if (const auto found = mdp_.find_pair(here, action())) return *found;
    throw InputError(fmt::format("state {} has no action {}; name one that it has",
                                 quoted_text(claim_.state), quoted_text(claim_.action)));
  }
  const std::optional<Policy>& policy() {
    used_.insert("policy");
    return bench_.policy(claim_);
  }
  const Policy& fixed_policy() {
    if (const std::optional<Policy>& named = policy()) return *named;
    throw InputError(fmt::format("{} needs a policy other than optimal", claim_.quantity));
  }
  void require_optimal() {
    if (!claim_.policy.empty() && !bench_.policy(claim_)) used_.insert("policy");
  }
  const StateDistribution& start() {
    if (const auto& known = bench_.start(claim_)) return *known;
    throw InputError(fmt::format(
        "{} depends on where episodes start; name a file in a column start", claim_.quantity));
  }
  [[nodiscard]] Rational discount() const {
    const std::optional<Rational> gamma = claim_.discount ? claim_.discount : model_.discount;
    if (!gamma) throw InputError("the model states no discount; give one in a column gamma");
    if (*gamma < 0 || *gamma > 1) throw InputError("gamma must be from 0 to 1");
    return *gamma;
  }
  std::optional<std::size_t> steps(std::string_view name, long least) {
    if (!given_.has(name)) return std::nullopt;
    return given_.count(name, least, most_claimed_steps);
  }

  /// Comes before the work, since what was overlooked may be why that would fail.
  void require_all_used() const {
    given_.require_all_used(claim_.quantity);
    if (!used_.contains("policy")) require_empty(claim_.quantity, "policy", claim_.policy);
    if (!used_.contains("state")) require_empty(claim_.quantity, "state", claim_.state);
    if (!used_.contains("action")) require_empty(claim_.quantity, "action", claim_.action);
  }
  /// For the quantities that are followed in fractions.
  void require_ready(const Question& question) const {
    require_all_used();
    if (!has_formulas(mdp_, question)) return;
    throw InputError(
        fmt::format("{} is offered only where every number is a fraction, and the "
                    "input holds formulas",
                    claim_.quantity));
  }

  // The quantities of `solve`.

  const Solution& solution_for(Quantity quantity, const std::optional<Policy>& followed,
                               std::optional<std::size_t> sweeps, bool in_place) {
    const bool average = quantity == Quantity::gain || quantity == Quantity::bias;
    Question question{.discount = 1, .quantities = {quantity}};
    if (!sweeps) question.horizon = steps("horizon", 1);
    if (!sweeps) question.average = given_.flag("average") || average;
    require_all_used();
    const std::string request =
        fmt::format("{} {} {} {}", info(quantity).name, followed.has_value(),
                    static_cast<int>(effort_.kind), effort_.digits);
    return bench_.solution(claim_, request, [&] {
      question.policy = followed;
      question.start = info(quantity).needs_start ? start() : bench_.start(claim_);
      if (!question.average && involves_rewards(question)) question.discount = discount();
      if (question.average && claim_.discount.value_or(1) != 1) {
        throw InputError("average reward has no discount; leave gamma empty");
      }
      const bool rational = !has_formulas(mdp_, question);
      question.exact = rational && effort_.kind == Effort::exact;
      const bool tries_fractions =
          effort_.kind != Effort::digits_only || mdp_.state_count() <= few_states;
      if (!rational || !tries_fractions) question.digits = effort_.digits;
      const auto answer = [&] {
        if (!sweeps) return solve(mdp_, question);
        return iterate_values(mdp_, question, {.steps = sweeps, .in_place = in_place}).solution;
      };
      Solution solution = answer();
      if (solution.digits.value_or(effort_.digits) >= effort_.digits) return solution;
      question.digits = effort_.digits;
      return answer();
    });
  }

  ClaimTruth solved(const QuantityInfo& entry) {
    const Index place = entry.shape == Shape::scalar     ? 0
                        : entry.shape == Shape::by_state ? state()
                                                         : pair();
    const auto sweeps = entry.quantity == Quantity::v ? steps("sweeps", 0) : std::nullopt;
    const bool in_place = sweeps && given_.flag("in-place");
    const Solution& solution = solution_for(entry.quantity, policy(), sweeps, in_place);
    ClaimTruth truth{solution.values.at(entry.quantity)[place]};
    using enum Quantity;
    static const std::set alike_for_all_optima = {v, q, advantage, objective, gain, bias};
    if (solution.control && !alike_for_all_optima.contains(entry.quantity)) {
      const std::vector<bool>& optimal = solution.control->optimal;
      for (Index other = 0; other < mdp_.pair_count() && !truth.depends_on_ties; ++other) {
        truth.depends_on_ties =
            optimal[other] && solution.control->chosen[mdp_.state_of(other)] != other;
      }
    }
    return truth;
  }

  // The other quantities.

  Enclosure probability() {
    const Policy& followed = fixed_policy();
    const Index place = pair();
    require_all_used();
    const long bits = *Accuracy::digits(effort_.digits).bits;
    if (followed.pool().is_exact()) return followed[place];
    return Enclosure(followed.rounded(mdp_, bits)[place]).widened(power(2, 1 - bits));
  }

  Enclosure states() {
    require_all_used();
    return Rational(mdp_.state_count());
  }

  Enclosure sweeps() {
    const Question question{.discount = discount(), .policy = policy()};
    const Rational tolerance = given_.number("tolerance");
    const bool in_place = given_.flag("in-place");
    require_ready(question);
    return Rational(sweeps_until(mdp_, question, in_place, tolerance));
  }

  Enclosure policies() {
    const Policy& first = fixed_policy();
    require_all_used();
    return Rational(policy_count(mdp_, discount(), first));
  }

  Enclosure arrival() {
    const Index goal = state();
    std::vector<Index> plan;
    for (const std::string& word : given_.words("plan")) {
      plan.push_back(claimed_label(mdp_.actions(), word, "action"));
    }
    require_ready({.start = start()});
    return states_after(mdp_, start(), plan)[goal];
  }

  Enclosure policy_change() {
    require_optimal();
    const Rational varied = given_.number("reward");
    require_ready({});
    return nearest_policy_change(mdp_, discount(), varied, PrintedFigure(claim_.printed).value());
  }

  BestProbability peak() {
    const Question question{.discount = discount(), .start = start()};
    const Index shared = action();
    require_ready(question);
    return best_probability(mdp_, question, shared, *Accuracy::digits(effort_.digits).bits);
  }
  Enclosure best_share() { return peak().probability; }
  Enclosure best_objective() { return peak().objective; }

  Enclosure td_weight() {
    if (model_.features.empty()) throw InputError("td_weight needs a model with features");
    const auto feature = given_.count("feature", 1, std::ssize(model_.features[0])) - 1;
    const LinearQuestion question{.features = model_.features,
                                  .policy = fixed_policy(),
                                  .discount = discount(),
                                  .start = bench_.start(claim_),
                                  .lambda = given_.has("lambda") ? given_.number("lambda") : 0,
                                  .digits = effort_.digits};
    require_all_used();
    const std::optional<LinearFit> fit = linear_values(mdp_, question).fixed_point;
    const auto leaves_it = [&](const auto& direction) { return direction[feature] == 0; };
    if (fit && std::ranges::all_of(fit->free_directions, leaves_it)) return fit->weights[feature];
    throw DomainError("TD has no fixed point here, or its fixed points differ in this weight");
  }

  const Claim& claim_;
  const Effort& effort_;
  Workbench& bench_;
  const Model& model_;
  const Mdp& mdp_;
  NamedInputs given_;
  std::set<std::string_view> used_;
};

}  // namespace

Index claimed_label(const Labels& labels, std::string_view text, std::string_view kind) {
  if (text.empty()) throw InputError(fmt::format("the claim names no {}; give one", kind));
  if (const auto found = find_label(labels, text)) return *found;
  throw InputError(unknown_label(labels, text, kind));
}

ClaimTruth truth_of(const Claim& claim, const Effort& effort, Workbench& bench) {
  if (!claim.update.empty()) return {update_truth(claim)};
  return Inquiry(claim, effort, bench).truth();
}

OptimalActions optimal_actions_of(const Claim& claim, const Effort& effort, Workbench& bench) {
  require_empty(claim.quantity, "update", claim.update);
  return Inquiry(claim, effort, bench).optimal_actions();
}

}  // namespace rloracle
