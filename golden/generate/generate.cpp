#include "rloracle/generate/generate.hpp"

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/model_size.hpp"
#include "rloracle/core/rounded_inputs.hpp"
#include "rloracle/format/layout.hpp"
#include "rloracle/format/solution_json.hpp"
#include "rloracle/format/stored_model.hpp"
#include "rloracle/generate/certified_solution.hpp"
#include "rloracle/io/model_json.hpp"
#include "rloracle/moments/moments.hpp"
#include "rloracle/solve/solve.hpp"
#include "rloracle/verify/verify.hpp"

namespace rloracle {
namespace {

constexpr long stored_td0_digits = 20;
/// Longer numbers would make the moments most of the file.
constexpr double stored_number_bits = 256;

bool is_uniform(const Mdp& mdp, const Policy& policy) {
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (policy.pool_index(pair) != policy.pool_index(mdp.pairs(mdp.state_of(pair)).front())) {
      return false;
    }
  }
  return true;
}

void write_question(JsonWriter& json, const Mdp& mdp, const Question& question) {
  json.key("question").begin_object().member("discount", question.discount).key("policy");
  if (!question.policy) {
    json.value("optimal");
  } else if (is_uniform(mdp, *question.policy)) {
    json.value("uniform");
  } else {
    write_json(json, mdp, *question.policy);
  }
  if (question.start) write_json(json.key("start"), mdp, *question.start);
  if (question.average) json.member("criterion", "average");
  if (question.horizon) json.member("horizon", *question.horizon);
  json.end_object();
}

/// q*, with a place for every state and action.
std::vector<Rational> optimal_table(const Mdp& mdp, const Rational& discount) {
  const Question question{.discount = discount, .quantities = {Quantity::q}, .exact = true};
  const std::vector<Rational> q = solve(mdp, question).values.at(Quantity::q).midpoints();
  const std::size_t actions = mdp.actions().size();
  std::vector<Rational> table(mdp.state_count() * actions);
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    table[mdp.state_of(pair) * actions + mdp.action_of(pair)] = q[pair];
  }
  return table;
}

Moments moments_to_store(StoredEstimator estimator, Experiment experiment) {
  if (estimator == StoredEstimator::episode_return) {
    return return_moments(experiment, Accuracy::exact());
  }
  if (estimator == StoredEstimator::td0) {
    return table_moments(experiment, Bootstrap::state_value,
                         Accuracy::digits(stored_td0_digits + 3));
  }
  if (estimator == StoredEstimator::q_learning) {
    experiment.table = optimal_table(*experiment.mdp, experiment.discount);
    return td_error_moments(experiment, Bootstrap::best_action);
  }
  if (estimator == StoredEstimator::reinforce_baseline) {
    for (const Enclosure& v : return_moments(experiment, Accuracy::exact()).mean) {
      experiment.table.push_back(v.lower);
    }
  }
  return reinforce_moments(experiment, Accuracy::exact());
}

/// Returns whether there were any.
bool write_moments(JsonWriter& json, const Mdp& mdp, const Question& question) {
  if (model_number_bits(mdp, question) > stored_number_bits) return false;
  bool any = false;
  for (const StoredEstimatorInfo& kind : stored_estimators) {
    if (!may_store(kind.estimator, mdp, question)) continue;
    const Experiment experiment{&mdp, question.policy.value_or(Policy::uniform(mdp)),
                                question.discount, question.start};
    Moments moments;
    try {
      moments = moments_to_store(kind.estimator, experiment);
    } catch (const DomainError&) {
      continue;  // episodes that never end give this estimator no rows
    }
    if (!std::exchange(any, true)) json.key("moments").begin_object();
    json.key(kind.name).begin_object();
    std::optional<long> digits;
    if (kind.estimator == StoredEstimator::td0) {
      digits = stored_td0_digits;
      json.member("step_size", experiment.step_size).member("steps", experiment.steps);
      json.member("initial", experiment.entry(0)).member("digits", *digits);
    }
    const auto write = [&](std::string_view key, const std::vector<Enclosure>& numbers) {
      const EnclosureVector values{std::span<const Enclosure>(numbers)};
      write_values(json.key(key), mdp, kind.shape, digits ? with_margin(values, *digits) : values,
                   digits);
    };
    write("mean", moments.mean);
    write("variance", moments.variance);
    json.end_object();
  }
  if (any) json.end_object();
  return any;
}

void write_visit_tables(JsonWriter& json, const Mdp& mdp, const Question& question) {
  Rational discount = question.discount;
  for (const std::string& name : visit_table_names(question.discount)) {
    json.key(name).begin_array();
    for (const auto& row : visit_table(mdp, *question.policy, discount)) json.array(row);
    json.end_array();
    discount *= question.discount;
  }
}

void require_readable_size(double bytes) {
  if (bytes <= static_cast<double>(max_json_bytes)) return;
  throw LimitError(
      fmt::format("the golden file would pass {} MiB, which is the most that verify reads; ask for "
                  "fewer quantities with --show, or for fewer --digits",
                  max_json_bytes >> 20));
}

/// Passes text on while the whole stays short enough to be read back.
class ReadableSink final : public Sink {
 public:
  explicit ReadableSink(Sink& target) : target_(target) {}
  void finish() { flush(); }

 private:
  void drain(std::string& buffer) override {
    require_readable_size(bytes_ += static_cast<double>(buffer.size()));
    target_.write(buffer);
    buffer.clear();
  }

  Sink& target_;
  double bytes_ = 0;
};

/// A file that the verifier would refuse is not written.
void require_verifiable(const Mdp& mdp, const Question& question) {
  if (question.digits > max_golden_digits) {
    throw LimitError(fmt::format("a golden file holds at most {} digits", max_golden_digits));
  }
  if (const auto part = unverifiable_with_formulas(question); part && has_formulas(mdp, question)) {
    throw DomainError(
        fmt::format("with formulas in the input, a golden file cannot prove {} for this question; "
                    "leave it out, or write the numbers as fractions",
                    *part));
  }
  double digits = 0;
  for (const Quantity quantity : question.quantities) {
    const Shape shape = info(quantity).shape;
    if (shape == Shape::by_pair) require_few_gaps(mdp);
    digits += 2.0 * static_cast<double>(question.digits.value_or(0)) *
              (shape == Shape::by_pair    ? mdp.pair_count()
               : shape == Shape::by_state ? mdp.state_count()
                                          : 1);
  }
  require_readable_size(digits);
  if (question.horizon == 0) throw InputError("a golden file needs a horizon of at least 1");
  if (question.horizon) require_short_recursion(mdp, question);
}

void write_file(Sink& sink, const Model& model, const Question& question,
                const CertifiedSolution& certified, const std::optional<CaseRecipe>& recipe) {
  const Mdp& mdp = model.mdp;
  ReadableSink readable(sink);
  JsonWriter json(readable);
  json.begin_object().member("format", golden_format_name).member("version", golden_version);
  write_question(json, mdp, question);
  write_solution(json, mdp, certified.solution);
  const bool has_moments = write_moments(json, mdp, question);
  json.key("certificate").begin_object();
  for (const auto& [name, texts] : certified.lists) {
    json.key(name).begin_array();
    for (const std::string& text : texts) json.plain_string(text);
    json.end_array();
  }
  if (has_moments && question.policy) write_visit_tables(json, mdp, question);
  json.end_object();
  if (model.probe) write_json(json.key("probe"), mdp, *model.probe);
  write_stored_model(json.key("model"), mdp, recipe);
  json.end_object();
  readable.finish();
}

/// The verifier's other limits concern formulas and very long numbers, and cannot be foreseen. So a
/// file with those is verified before it is written; the rest are spared the time.
bool may_meet_a_limit(const Mdp& mdp, const Question& question,
                      const CertifiedSolution& certified) {
  constexpr std::size_t long_input_words = 64;
  constexpr std::size_t long_answer_words = 4096;
  const auto is_long = [](const Rational& x) {
    return mpz_size(mpq_numref(raw(x))) + mpz_size(mpq_denref(raw(x))) > long_input_words;
  };
  if (is_long(question.discount) || std::ranges::any_of(mdp.rewards().values(), is_long) ||
      std::ranges::any_of(mdp.probabilities().values(), is_long) ||
      (question.start && std::ranges::any_of(*question.start, is_long)) ||
      (question.policy && std::ranges::any_of(question.policy->pool().values(), is_long)) ||
      (has_formulas(mdp, question) && mdp.outcome_count() <= most_stored_case_outcomes)) {
    return true;
  }
  for (const auto& [name, texts] : certified.lists) {
    for (const std::string& text : texts) {
      if (text.size() > 20 * long_answer_words) return true;
      if (question.digits && text.size() > 100 && text.find('/') != text.npos) return true;
    }
  }
  for (const auto& [quantity, values] : certified.solution.values) {
    for (const Scale& scale : values.scales()) {
      if (mpz_size(raw(scale.denominator)) > long_answer_words) return true;
    }
  }
  return false;
}

void require_accepted(const std::string& text) {
  std::string reason;
  try {
    const Verification verification = verify(parse_golden(text, "the draft"));
    if (verification.passed()) return;
    reason = verification.objection->entry + ": " + verification.objection->reason;
  } catch (const Error& error) {
    reason = error.what();
  }
  throw LimitError("the golden file is not written, since verify would refuse it: " + reason);
}

}  // namespace

std::set<Quantity> default_golden_quantities(const Question& question) {
  if (question.average) return {Quantity::gain, Quantity::bias, Quantity::q};
  std::set<Quantity> chosen = {Quantity::v, Quantity::q};
  if (question.start && (question.policy || !question.horizon)) chosen.insert(Quantity::gradient);
  return chosen;
}

std::optional<long> write_golden(Sink& sink, const Model& model, const Question& asked,
                                 const std::optional<CaseRecipe>& recipe) {
  const Mdp& mdp = model.mdp;
  Question question = asked;
  if (asked.average) question.discount = 1;
  if (!asked.exact && !asked.digits &&
      (has_formulas(mdp, asked) || (asked.horizon && !is_short_recursion(mdp, asked)))) {
    question.digits = default_digits;
  }
  require_verifiable(mdp, question);
  const CertifiedSolution certified = solve_with_certificate(mdp, question);
  question.digits = certified.solution.digits;
  require_verifiable(mdp, question);
  if (!may_meet_a_limit(mdp, question, certified)) {
    write_file(sink, model, question, certified, recipe);
    return question.digits;
  }
  Sink draft;
  write_file(draft, model, question, certified, recipe);
  require_accepted(draft.text());
  sink.write(draft.text());
  return question.digits;
}

std::string generate_golden(const Model& model, const Question& question) {
  Sink sink;
  write_golden(sink, model, question);
  return sink.text();
}

}  // namespace rloracle
