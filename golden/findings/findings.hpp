#pragma once

#include <string>

#include "rloracle/core/quantity.hpp"
#include "rloracle/findings/judgement.hpp"
#include "rloracle/io/json_writer.hpp"
#include "rloracle/statistics/mean_test.hpp"

// The parts of a report that all checks share.

namespace rloracle {

/// The entry that a report points to.
struct WorstEntry {
  Index state;
  std::optional<Index> action;
  double expected;
  double observed;
};

/// The same by its labels, such as {"state", "a"}, which need no model.
struct LabelledEntry {
  std::vector<std::pair<std::string_view, std::string>> labels;
  double expected;
  double observed;
};

[[nodiscard]] LabelledEntry labelled(const Mdp& mdp, const WorstEntry& entry);

/// The entry of a column, which is a state or a pair.
[[nodiscard]] WorstEntry column_entry(const Mdp& mdp, Shape shape, Index column, double expected,
                                      double observed);

/// "state 'a'" or "state 'a', action 'b'".
[[nodiscard]] std::string describe_entry(const Mdp& mdp, Index state, std::optional<Index> action);
/// "PASS".
[[nodiscard]] std::string verdict_word(Verdict verdict);

/// One labelled line below the verdict.
[[nodiscard]] std::string finding_text(std::string_view label, std::string_view text);
[[nodiscard]] std::vector<std::string_view> fault_names(const std::vector<const Fault*>& faults);
/// One such line that lists the faults, if there are any.
[[nodiscard]] std::string faults_text(std::string_view label,
                                      const std::vector<const Fault*>& faults);
[[nodiscard]] std::string rates_text(const ErrorRates& rates);
/// The line for estimates that are all 0.
[[nodiscard]] std::string all_zero_text();

/// The worst entry, the cause, and the known faults that remain.
[[nodiscard]] std::string findings_text(const Judgement& judgement, const Mdp& mdp,
                                        const WorstEntry& worst);
[[nodiscard]] std::string findings_text(const Judgement& judgement, const LabelledEntry& worst);
/// The same, as members of the open object.
void write_findings(JsonWriter& json, const Judgement& judgement, const Mdp& mdp,
                    const WorstEntry& worst);
void write_findings(JsonWriter& json, const Judgement& judgement, const LabelledEntry& worst);

}  // namespace rloracle
