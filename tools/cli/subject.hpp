#pragma once

#include "rloracle/cli/command.hpp"
#include "rloracle/judge/replay/replay.hpp"
#include "rloracle/judge/rows/row_check.hpp"
#include "rloracle/judge/subject.hpp"

// From the arguments of a check or a method to its model and its experiment.

namespace rloracle::cli {

/// MODEL, with --start in place of its own start distribution.
[[nodiscard]] Model subject_argument(const Arguments& arguments);

/// The model that the arguments name, with their settings in place of its probe's.
class Subject {
 public:
  explicit Subject(const Arguments& arguments);

  [[nodiscard]] const Mdp& mdp() const { return model_->mdp; }
  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] const std::shared_ptr<const Model>& shared_model() const { return model_; }
  /// For a method's sheet. Null if it has more outcomes.
  [[nodiscard]] std::shared_ptr<const Mdp> stored_mdp(std::size_t most_outcomes) const;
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
  std::shared_ptr<const Model> model_;
};

/// --estimator with its experiment, whose columns are all that it defines.
struct Estimation {
  explicit Estimation(const Arguments& arguments);

  Estimator estimator;
  Subject subject;
  Experiment experiment;
};

}  // namespace rloracle::cli
