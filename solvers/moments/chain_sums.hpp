#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "rloracle/core/accuracy.hpp"
#include "rloracle/moments/link_factor.hpp"

namespace rloracle {

/// An algebra of random sums along a stream of episodes. On each link a sum obeys
///
///   y = a + Σ b_k y_k' + c y',
///
/// where a prime marks the value from the next node on, the y_k were defined earlier, and c >= 0.
/// The mean of y then solves one linear system. The product of two sums has the same form, so
/// second moments need nothing more: for the return, this gives the equations of Sobel (1982).
class ChainSums {
 public:
  using Link = EpisodeStream::Link;
  using Sum = std::size_t;
  using Factor = LinkFactor;
  /// Σ factor y' over some sums y, among which `one` stands for the constant.
  using Terms = std::map<Sum, Factor>;
  static constexpr Sum one = 0;

  struct Means {
    /// By node.
    EnclosureVector values;
    /// Where the series for the mean, or for one that it needs, diverges.
    std::vector<bool> diverges;
  };

  /// The stream outlives this.
  ChainSums(const EpisodeStream& stream, const Accuracy& accuracy);

  [[nodiscard]] Factor factor(const std::function<Rational(const Link&)>& value) const;
  /// The right side of the sum's equation.
  [[nodiscard]] const Terms& terms(Sum sum) const { return sums_[sum].terms; }
  [[nodiscard]] static Terms scaled(const Factor& factor, const Terms& terms);
  [[nodiscard]] static Terms added(Terms terms, const Terms& more);

  /// The y with y = terms + carry y'. Throws LimitError once the sums grow too many.
  Sum define(Terms terms, const Factor& carry = {});
  Sum product(Sum x, Sum y);
  const Means& mean(Sum sum);

  /// Frees the sums defined since the first call, and their products. The others keep their means.
  void begin_column();

 private:
  struct Definition {
    Terms terms;
    bool is_shared;
    std::optional<Means> means;
  };

  void solve(const Factor& carry, Means& means) const;

  const EpisodeStream& stream_;
  Accuracy accuracy_;
  std::deque<Definition> sums_;
  std::map<std::pair<Sum, Sum>, Sum> products_;
  std::vector<Sum> of_column_;
  bool in_columns_ = false;
  std::size_t coefficients_ = 0;
};

}  // namespace rloracle
