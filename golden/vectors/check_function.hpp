#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rloracle/findings/precision.hpp"
#include "rloracle/io/output_file.hpp"
#include "rloracle/statistics/verdict.hpp"
#include "rloracle/vectors/vector_set.hpp"

namespace rloracle::vectors {

using rloracle::Precision;

struct CheckOptions {
  SetOptions set;
  /// What the function computes in. By default float32 if all its results are float32 numbers, or
  /// if it rounds an argument to float32.
  std::optional<Precision> precision;
  /// The outputs that the function returns, in its order; by default all of the rule's.
  std::vector<std::string> outputs;
};

/// What a function made of one vector.
struct Answer {
  std::vector<Array> outputs;
  /// The exception that it raised instead.
  std::optional<std::string> error;
};

/// The first thing that is wrong with an answer.
struct Miss {
  enum Problem { value, not_finite, shape, exception };

  Problem problem;
  TestVector vector;
  std::string_view output;
  /// Of an exception or a shape.
  std::string message;
  std::vector<std::size_t> position;
  double got = 0;
  double wanted = 0;
  double bound = 0;
};

struct FunctionReport {
  Verdict verdict = Verdict::pass;
  const Rule* rule = nullptr;
  Precision precision = Precision::float64;
  std::vector<std::string> conventions;
  std::vector<std::string_view> unchecked_outputs;
  std::size_t vectors = 0;
  std::size_t failed = 0;
  /// The largest error of any entry, as a share of its bound.
  double largest_share = 0;
  /// On the smallest input found.
  std::optional<Miss> miss;
  /// The one or two faults or conventions that reproduce every result.
  std::vector<Departure> explanation;
  /// Whether float32's bounds would hold where float64's do not.
  bool within_float32 = false;

  /// The fault's name, if one alone explains the results; otherwise empty.
  [[nodiscard]] std::string_view cause() const {
    return explanation.size() == 1 ? explanation[0].fault->name : "";
  }
  explicit operator bool() const { return verdict == Verdict::pass; }
  [[nodiscard]] std::string text() const;
  void write_json(Sink& sink) const;
};

/// The places among the rule's outputs of those that the options name.
[[nodiscard]] std::vector<std::size_t> chosen_outputs(const Rule& rule,
                                                      const CheckOptions& options);

using Asking = std::function<Answer(const TestVector&)>;

/// Judges an answer for each vector of the set. With `ask_again`, a failing input is shrunk.
[[nodiscard]] FunctionReport judge_answers(const VectorSet& set, const std::vector<Answer>& answers,
                                           const CheckOptions& options,
                                           const Asking& ask_again = {});

/// Asks for every vector of the rule, and judges.
[[nodiscard]] FunctionReport check_answers(std::string_view rule, const Asking& ask,
                                           const CheckOptions& options = {});

/// Runs a function on every vector of the rule. A std::exception from it is a finding.
[[nodiscard]] FunctionReport check_function(
    std::string_view rule, const std::function<std::vector<Array>(const Inputs&)>& function,
    const CheckOptions& options = {});
/// The same for a function with one output.
[[nodiscard]] FunctionReport check_function(std::string_view rule,
                                            const std::function<Array(const Inputs&)>& function,
                                            const CheckOptions& options = {});

}  // namespace rloracle::vectors

namespace rloracle {
using vectors::check_function;
}
