#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "rloracle/linear/graph.hpp"
#include "rloracle/linear/words.hpp"

namespace rloracle::linear {

/// A matrix laid out for Gauss-Seidel sweeps. Row by row, a sweep waits on each addition and
/// mispredicts each row's end. So four sweeps run side by side, each over a quarter of the rows,
/// with their rows padded to a common length.
template <class Real>
class SweepMatrix {
 public:
  static constexpr Index lanes = 4;

  /// Vectors must have this many entries, the extra ones zero.
  [[nodiscard]] static Index padded_size(Index size) { return (size + lanes - 1) / lanes * lanes; }

  /// Row i is the positions row_of(i) of `columns` and `values`.
  template <class Value, class RowOf>
  void assign(Index size, const std::vector<Index>& columns, const std::vector<Value>& values,
              RowOf row_of) {
    stride_ = padded_size(size) / lanes;
    const auto positions = [&](Index row) { return row < size ? row_of(row) : IndexRange(0, 0); };
    first_.assign(stride_ + 1, 0);
    for (Index group = 0; group < stride_; ++group) {
      Index length = 0;
      for (Index lane = 0; lane < lanes; ++lane) {
        length = std::max(length, static_cast<Index>(positions(group + lane * stride_).size()));
      }
      first_[group + 1] = first_[group] + length;
    }
    terms_.assign(first_.back(), Terms{});
    for (Index row = 0; row < size; ++row) replace_row(row, columns, values, positions(row));
  }

  /// False, with nothing changed, if the new row is longer than the room that there is.
  template <class Value>
  bool replace_row(Index row, const std::vector<Index>& columns, const std::vector<Value>& values,
                   IndexRange positions) {
    const Index group = row % stride_;
    const Index lane = row / stride_;
    if (positions.size() > first_[group + 1] - first_[group]) return false;
    Index place = first_[group];
    for (const Index k : positions) {
      terms_[place].column[lane] = columns[k];
      terms_[place++].value[lane] = static_cast<Real>(values[k]);
    }
    for (; place < first_[group + 1]; ++place) terms_[place].value[lane] = 0;
    return true;
  }

  /// For each row in turn, calls finish(row, start(row) + (W x)_row). That may write to x.
  template <class Start, class Finish>
  void sweep(const Real* x, Start start, Finish finish) const {
    for (Index group = 0; group < stride_; ++group) {
      std::array<Real, lanes> sums;
#pragma GCC unroll 4
      for (Index lane = 0; lane < lanes; ++lane) sums[lane] = start(group + lane * stride_);
      for (Index place = first_[group]; place < first_[group + 1]; ++place) {
        const Terms& terms = terms_[place];
#pragma GCC unroll 4
        for (Index lane = 0; lane < lanes; ++lane) {
          add_product(sums[lane], terms.value[lane], x[terms.column[lane]]);
        }
      }
#pragma GCC unroll 4
      for (Index lane = 0; lane < lanes; ++lane) finish(group + lane * stride_, sums[lane]);
    }
  }

 private:
  struct Terms {
    std::array<Index, lanes> column{};
    std::array<Real, lanes> value{};
  };

  Index stride_ = 0;
  std::vector<Index> first_;
  std::vector<Terms> terms_;
};

}  // namespace rloracle::linear
