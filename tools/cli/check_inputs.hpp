#pragma once

#include "rloracle/cli/command.hpp"
#include "rloracle/findings/findings.hpp"
#include "rloracle/judge/replay/replay.hpp"
#include "rloracle/judge/rows/row_check.hpp"
#include "rloracle/judge/subject.hpp"

// The arguments that sample, check and replay share.

namespace rloracle::cli {

/// MODEL, which may be a golden file, with --gamma, --policy and --start.
[[nodiscard]] std::vector<Parameter> subject_parameters();
/// The settings of the estimators.
[[nodiscard]] std::vector<Parameter> setting_parameters();
[[nodiscard]] Parameter convention_parameter();
/// --convention, --batch, --tolerance, --rounding, --alpha and --beta.
[[nodiscard]] std::vector<Parameter> row_parameters();
[[nodiscard]] RowCheckOptions row_options_argument(const Arguments& arguments);
/// All that check and plan take, but for the rows.
[[nodiscard]] std::vector<Parameter> mean_test_parameters();
[[nodiscard]] Parameter batch_parameter();
[[nodiscard]] std::size_t batch_argument(const Arguments& arguments);
/// "return, reinforce, ...".
[[nodiscard]] std::string estimator_names();
[[nodiscard]] std::string learner_names();

/// MODEL, with --start in place of its own start distribution.
[[nodiscard]] Model subject_argument(const Arguments& arguments);

/// The model that the arguments name, with their settings in place of its probe's.
class Subject {
 public:
  explicit Subject(const Arguments& arguments);

  [[nodiscard]] const Mdp& mdp() const { return model_.mdp; }
  [[nodiscard]] const Model& model() const { return model_; }
  /// That of an option which was given, such as --behaviour.
  [[nodiscard]] Policy policy(const std::string& option) const;
  /// Those of the arguments, without the tables.
  [[nodiscard]] Settings settings(bool needs_policy) const;
  /// With the declared conventions.
  [[nodiscard]] Experiment experiment(Parts parts, TableUse use, const Settings& given) const;
  /// With the settings and the declared conventions, but without a table.
  [[nodiscard]] Experiment experiment(Parts parts, bool needs_policy = true) const;
  /// With all of the estimator's settings. Throws InputError for one that it does not have.
  [[nodiscard]] Experiment experiment(const Estimator& estimator) const;
  /// With the probe's tolerance, unless one is given.
  [[nodiscard]] RowCheckOptions row_options(const Estimator& estimator) const;

  /// The option's number in every entry, or its file or array, which must cover every state with
  /// actions or every available action.
  [[nodiscard]] LearnerTable table(const std::string& option, bool by_action) const;
  /// The same for an Experiment: finite, and 0 where there is no entry.
  [[nodiscard]] std::vector<Rational> exact_table(const std::string& option, bool by_action) const;

 private:
  [[nodiscard]] Policy or_optimal(const std::optional<Policy>& policy) const;

  const Arguments& arguments_;
  Model model_;
};

/// --estimator with its experiment, whose columns are all that it defines.
struct Estimation {
  explicit Estimation(const Arguments& arguments);

  Estimator estimator;
  Subject subject;
  Experiment experiment;
};

/// --precision, or else float32.
[[nodiscard]] Precision precision_argument(const Arguments& arguments);
[[nodiscard]] Learner learner_argument(const Arguments& arguments);

/// Throws InputError if one of the options is given: it does not apply to `what`.
void refuse_options(const Arguments& arguments, const std::vector<std::string>& options,
                    std::string_view what);

/// A number above 0, and at most `most` if that is given.
[[nodiscard]] std::optional<Rational> positive_argument(const Arguments& arguments,
                                                        const std::string& name,
                                                        std::optional<int> most = std::nullopt);

/// --alpha and --beta.
[[nodiscard]] ErrorRates rates_argument(const Arguments& arguments, ErrorRates defaults);

}  // namespace rloracle::cli
