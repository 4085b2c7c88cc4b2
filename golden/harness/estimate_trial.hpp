#pragma once

#include "rloracle/harness/conduct.hpp"

namespace rloracle {

/// A trial in which each run gives one row of an estimator, and is held to the Conduct.
class EstimateTrial : public Trial {
 protected:
  /// Orders the runs that only show whether the seed is used.
  EstimateTrial(std::shared_ptr<const Model> model, Experiment experiment,
                const Estimator& estimator, std::size_t batch, std::uint64_t seed);

  Estimator estimator_;

 private:
  /// Orders the first runs that are judged.
  virtual void order_first(std::span<const Run> controls) = 0;
  /// Judges a round, and orders the next if one is needed.
  virtual void judge_rows(std::span<const double> rows, std::span<const Run> runs) = 0;

  void judge(std::span<const Run> runs) final;

  Conduct conduct_;
  bool controlled_ = false;
};

}  // namespace rloracle
