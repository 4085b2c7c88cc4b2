#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "rloracle/core/model.hpp"

// The tables that a learner under test writes. Labels are resolved against an Mdp. NaN and the
// infinities are passed on: they are faults of the learner, not of the file.

namespace rloracle {

class TableReader;

/// A row of `state,value` or `state,action,value`.
struct ValueEntry {
  Index state;
  /// Any action of the model, available in the state or not.
  std::optional<Index> action;
  double value;
  /// The number as written; empty if it is not finite.
  std::optional<Rational> exact;
  std::size_t line;
};

/// In the file's order: at least one entry and none twice. Entries may be missing.
[[nodiscard]] std::vector<ValueEntry> read_value_table(const std::string& path, const Mdp& mdp,
                                                       Notices& notices);

/// A row of a transition log. Whether the model allows it is for the caller to judge.
struct LoggedStep {
  Index state;
  Index action;
  double reward;
  Index next_state;
  bool terminated;
  bool truncated;
  /// Empty without the column, or where its cell is blank.
  std::optional<Index> next_action;
  /// Likewise; valid during the call.
  std::string_view updated_table;
  std::size_t line;
};

/// Streams the log in constant memory.
void read_log(const std::string& path, const Mdp& mdp, Notices& notices,
              const std::function<void(const LoggedStep&)>& take);

/// A column of sample rows: `state` or `state:action`.
struct SampleColumn {
  Index state;
  std::optional<Index> action;
  /// Empty for a state's column, and for an action that is not available in the state.
  std::optional<Index> pair;
};

/// Streams sample rows in constant memory.
class SampleRows {
 public:
  SampleRows(const std::string& path, const Mdp& mdp);
  /// For rows without a model. A column's `state` is the place of its name among `names`.
  SampleRows(const std::string& path, const std::vector<std::string>& names);
  ~SampleRows();

  /// Distinct, and at least one.
  [[nodiscard]] const std::vector<SampleColumn>& columns() const { return columns_; }
  /// One number for each column, valid until the next call; empty at the end of the file.
  [[nodiscard]] std::span<const double> next();
  /// Of the last row.
  [[nodiscard]] std::size_t line() const;

 private:
  void bind(std::size_t place, const SampleColumn& column);

  std::unique_ptr<TableReader> table_;
  std::vector<SampleColumn> columns_;
  std::set<std::pair<Index, std::optional<Index>>> seen_;
  std::vector<std::size_t> places_;
  std::vector<double> row_;
};

/// The name of a pair's column, for CsvWriter::label.
[[nodiscard]] std::string pair_column_name(const Mdp& mdp, Index pair);

}  // namespace rloracle
