#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/model_size.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/drafts.hpp"
#include "rloracle/io/formula_text.hpp"
#include "rloracle/io/model_json.hpp"

// Throughout, `notices` is null when reading strictly.

namespace rloracle {
namespace {

/// A string is its own label; the numbers 3 and 3.0 are both "3".
std::string json_label(const JsonValue& json) {
  if (json.text().empty()) json.fail("a label cannot be empty");
  return json.is_number() ? cell_label(json.text()) : std::string(json.text());
}

Index known_label(const Labels& labels, std::string_view label, const JsonValue& place,
                  std::string_view kind) {
  if (const auto found = find_accented(labels, label)) return *found;
  place.fail(unknown_label(labels, label, kind));
}

Index known_label(const Labels& labels, const JsonValue& json, std::string_view kind) {
  if (json.is_string()) return known_label(labels, json.string(), json, kind);
  return known_label(labels, json_label(json), json, kind);
}

Index json_probability(DraftProbabilities& probabilities, const JsonValue& json) {
  if (!json.is_string() && !json.is_number()) json.fail(R"(expected a number, as in 0.5 or "1/3")");
  return probabilities.entry(
      json.text(), [&] { return formula_in(json); },
      [&](const std::string&) { return json.rational(); });
}

/// Whether the list is there.
bool declare_labels(const JsonValue& model, std::string_view key, Labels& labels, bool strict) {
  const std::optional<JsonValue> list = strict ? model.at(key) : model.find(key);
  if (!list) return false;
  for (const JsonValue& item : list->items()) {
    const Index count = labels.size();
    if (labels.intern(json_label(item)) != count) item.fail("this label is listed twice; keep one");
  }
  if (strict && !std::ranges::is_sorted(Labels(labels).order_integers())) {
    list->fail("integer labels must be in order");
  }
  return true;
}

/// Reads "outcomes": each is an array in the order of a table's columns, or an object.
class OutcomeReader {
 public:
  OutcomeReader(const JsonValue& model, Notices* notices)
      : draft_(model.file(), notices),
        strict_(notices == nullptr),
        states_declared_(declare_labels(model, "states", draft_.builder.states, strict_)),
        actions_declared_(declare_labels(model, "actions", draft_.builder.actions, strict_)) {}

  Mdp read(const JsonValue& outcomes) && {
    if (outcomes.size() == 0) outcomes.fail("a model needs at least one outcome");
    draft_.builder.rows.reserve(outcomes.size());
    for (std::size_t k = 0; k < outcomes.size(); ++k) {
      const JsonValue row = outcomes[k];
      row.is_object() ? add_object(row) : add_array(row);
    }
    if (strict_) require_marked_ends(outcomes);
    Mdp mdp = std::move(draft_).finish(states_declared_);
    if (strict_ && mdp.outcome_count() != outcomes.size()) {
      outcomes.fail("an outcome is repeated or has the probability 0");
    }
    return mdp;
  }

 private:
  using Kind = JsonValue::Kind;
  using Glance = JsonValue::Glance;

  void add_array(const JsonValue& row) {
    if (!row.is_array() || row.size() < 5 || row.size() > 6) {
      row.fail("expected [state, action, next_state, probability, reward], and then terminated");
    }
    if (add_if_known(row)) return;
    add(row[0], row[1], row[2], row[3], row[4],
        row.size() == 6 ? std::optional(row[5]) : std::nullopt);
  }

  /// Only a string or a plain whole number is surely its own label.
  [[gnu::always_inline]] static std::optional<Index> known(const Labels& labels, Glance entry) {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    if (entry.kind == Kind::string ||
        (entry.kind == Kind::number && std::ranges::all_of(entry.text, is_digit))) {
      return labels.find(entry.text);
    }
    return std::nullopt;
  }

  [[gnu::always_inline]] static std::optional<Index> known(TextCache& numbers, Glance entry) {
    if (entry.kind != Kind::string && entry.kind != Kind::number) return std::nullopt;
    return numbers.find(entry.text);
  }

  /// Most rows repeat labels and numbers that earlier ones have had read and checked.
  bool add_if_known(const JsonValue& row) {
    const auto state = known(draft_.builder.states, row.glance(0));
    const auto action = known(draft_.builder.actions, row.glance(1));
    const auto next = known(draft_.builder.states, row.glance(2));
    const auto probability = known(draft_.probabilities.texts, row.glance(3));
    const auto reward = known(draft_.rewards, row.glance(4));
    const Glance ends = row.size() == 6 ? row.glance(5) : Glance{Kind::boolean};
    if (!state || !action || !next || !probability || !reward || ends.kind != Kind::boolean) {
      return false;
    }
    draft_.add({*state, *action, {*next, *probability, *reward, !ends.text.empty()}}, row.line());
    return true;
  }

  void add_object(const JsonValue& row) {
    static const std::vector<std::string> keys = {"state",       "action", "next_state",
                                                  "probability", "reward", "terminated"};
    row.allow_only(keys);
    add(row.at("state"), row.find("action"), row.at("next_state"), row.at("probability"),
        row.at("reward"), row.find("terminated"));
  }

  void add(const JsonValue& state, const std::optional<JsonValue>& action, const JsonValue& next,
           const JsonValue& probability, const JsonValue& reward,
           const std::optional<JsonValue>& terminated) {
    MdpBuilder& builder = draft_.builder;
    const auto state_index = [&](const JsonValue& json) {
      return states_declared_ ? known_label(builder.states, json, "state")
                              : builder.states.intern(json_label(json));
    };
    const std::string name = action ? json_label(*action) : std::string(only_action);
    const auto read_reward = [&] { return builder.rewards.intern_real(real_in(reward)); };
    draft_.add(
        {state_index(state),
         actions_declared_ ? known_label(builder.actions, name, action ? *action : state, "action")
                           : builder.actions.intern(name),
         {state_index(next), json_probability(draft_.probabilities, probability),
          draft_.rewards.get(reward.text(), read_reward), terminated && flag(*terminated)}},
        state.line());
  }

  [[nodiscard]] bool flag(const JsonValue& json) const {
    return json.is_number() && !strict_ ? json.count(0, 1) == 1 : json.boolean();
  }

  void require_marked_ends(const JsonValue& outcomes) const {
    const std::vector<MdpBuilder::Row>& rows = draft_.builder.rows;
    std::vector<bool> has_rows(draft_.builder.states.size());
    for (const MdpBuilder::Row& row : rows) has_rows[row.state] = true;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      if (rows[k].outcome.terminated || has_rows[rows[k].outcome.next_state]) continue;
      outcomes[k].fail("the next state has no actions, so the outcome must be terminated");
    }
  }

  ModelDraft draft_;
  bool strict_;
  bool states_declared_;
  bool actions_declared_;
};

Policy json_policy(const JsonValue& json, const Mdp& mdp, Notices* notices) {
  ShareDraft draft(json.file(), mdp, notices);
  for (const auto& [label, choice] : json.members()) {
    const Index state = known_label(mdp.states(), label, choice, "state");
    if (mdp.is_terminal(state)) {
      if (notices == nullptr) choice.fail("this state has no actions");
    } else if (choice.is_object()) {
      for (const auto& [action, share] : choice.members()) {
        draft.add_choice(state, known_label(mdp.actions(), action, share, "action"),
                         json_probability(draft.probabilities, share), share.line());
      }
    } else {
      draft.add_choice(state, known_label(mdp.actions(), choice, "action"),
                       draft.probabilities.certain(), choice.line());
    }
  }
  return std::move(draft).policy(json.line());
}

StateDistribution json_start(const JsonValue& json, const Mdp& mdp, Notices* notices) {
  ShareDraft draft(json.file(), mdp, notices);
  if (json.is_array()) json.fail(R"(expected a state, or an object such as {"A": 0.5, "B": 0.5})");
  if (json.is_object()) {
    for (const auto& [label, share] : json.members()) {
      draft.add_start(known_label(mdp.states(), label, share, "state"),
                      json_probability(draft.probabilities, share), share.line());
    }
  } else {
    draft.add_start(known_label(mdp.states(), json, "state"), draft.probabilities.certain(),
                    json.line());
  }
  return std::move(draft).start(json.line());
}

/// A terminal state that is left out has features of 0.
std::vector<std::vector<Rational>> json_features(const JsonValue& json, const Mdp& mdp) {
  std::vector<std::vector<Rational>> features(mdp.state_count());
  std::size_t length = 0;
  for (const auto& [label, list] : json.members()) {
    if (list.size() == 0) list.fail("give at least one feature");
    if (length == 0) length = list.size();
    require_few_features(features.size(), length);
    std::vector<Rational>& own = features[known_label(mdp.states(), label, list, "state")];
    if (!own.empty()) list.fail("this state has features already; keep one list");
    for (const JsonValue& item : list.items(length)) own.push_back(item.rational());
  }
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (features[state].empty() && !mdp.is_terminal(state)) {
      json.fail(fmt::format("state {} has no features", quoted_text(mdp.states()[state])));
    }
    features[state].resize(length);
  }
  return features;
}

GridLayout json_grid(const JsonValue& json, const Mdp& mdp) {
  GridLayout grid;
  for (const JsonValue& row : json.items()) {
    grid.emplace_back();
    for (const JsonValue& cell : row.items(json[0].size())) {
      grid.back().emplace_back();
      if (!cell.is_null()) grid.back().back() = known_label(mdp.states(), cell, "state");
    }
  }
  return grid;
}

Model json_model(const JsonValue& json, Notices* notices) {
  const NumberAllowance allowance;
  if (const auto format = json.find("format"); format && format->is_string()) {
    format->fail(fmt::format("this is a file of the format {}, and no model",
                             quoted_text(format->string())));
  }
  json.allow_only({"name", "description", "source", "discount", "states", "actions", "outcomes",
                   "start", "policies", "features", "grid", "probe"});
  Model model{OutcomeReader(json, notices).read(json.at("outcomes"))};
  if (const auto name = json.find("name")) model.name = name->string();
  if (const auto text = json.find("description")) model.description = text->string();
  if (const auto source = json.find("source")) model.source = source->string();
  if (const auto discount = json.find("discount")) {
    model.discount = discount->rational();
    if (*model.discount < 0 || *model.discount > 1) discount->fail("it must be from 0 to 1");
  }
  if (const auto start = json.find("start")) model.start = json_start(*start, model.mdp, notices);
  if (const auto policies = json.find("policies")) {
    for (const auto& [name, policy] : policies->members()) {
      if (name == "uniform" || name == "optimal")
        policy.fail("this name is built in; take another");
      model.policies.emplace(name, json_policy(policy, model.mdp, notices));
    }
  }
  if (const auto list = json.find("features")) model.features = json_features(*list, model.mdp);
  if (const auto grid = json.find("grid")) model.grid = json_grid(*grid, model.mdp);
  if (const auto probe = json.find("probe")) model.probe = probe_from_json(*probe, model.mdp);
  return model;
}

}  // namespace

Model model_from_json(const JsonValue& json, Notices& notices) {
  return json_model(json, &notices);
}

Model strict_model_from_json(const JsonValue& json) { return json_model(json, nullptr); }

Policy policy_from_json(const JsonValue& json, const Mdp& mdp, Notices& notices) {
  return json_policy(json, mdp, &notices);
}

Policy strict_policy_from_json(const JsonValue& json, const Mdp& mdp) {
  return json_policy(json, mdp, nullptr);
}

StateDistribution start_from_json(const JsonValue& json, const Mdp& mdp, Notices& notices) {
  return json_start(json, mdp, &notices);
}

StateDistribution strict_start_from_json(const JsonValue& json, const Mdp& mdp) {
  return json_start(json, mdp, nullptr);
}

}  // namespace rloracle
