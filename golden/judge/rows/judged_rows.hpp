#pragma once

#include "rloracle/core/errors.hpp"
#include "rloracle/io/input_file.hpp"
#include "rloracle/judge/subject.hpp"

namespace rloracle {

/// The columns of a file of rows that the estimator defines.
class JudgedRows {
 public:
  /// Sets the experiment's columns.
  JudgedRows(const std::string& path, const Estimator& estimator, Experiment& experiment)
      : file_(path, *experiment.mdp) {
    try {
      places_ = choose_columns(experiment, estimator, file_.columns());
    } catch (const InputError& error) {
      fail_at(printable(path), 1, error.what());
    }
  }

  /// For rows without a model: those of the names that the file has, in its order.
  JudgedRows(const std::string& path, const std::vector<std::string>& names,
             std::vector<std::size_t>& chosen)
      : file_(path, names) {
    for (const SampleColumn& column : file_.columns()) {
      places_.push_back(places_.size());
      chosen.push_back(column.state);
    }
  }

  /// Whole rows, valid until the next call; empty at the end of the file.
  std::span<const double> next_block() {
    block_.clear();
    while (!ended_ && block_.size() < (1U << 16)) {
      const std::span<const double> row = file_.next();
      ended_ = row.empty();
      if (ended_) break;
      for (const std::size_t place : places_) block_.push_back(row[place]);
    }
    return block_;
  }

 private:
  SampleRows file_;
  std::vector<std::size_t> places_;
  std::vector<double> block_;
  bool ended_ = false;
};

}  // namespace rloracle
