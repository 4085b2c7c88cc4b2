#pragma once

#include <memory>
#include <span>

#include "rloracle/linear/vectors.hpp"
#include "rloracle/moments/divergence.hpp"
#include "rloracle/moments/episode_stream.hpp"

namespace rloracle {

/// A function on the links of one stream. Copies share all that has been worked out from it, so a
/// factor that every column uses is multiplied and made into a matrix once. For one thread.
class LinkFactor {
 public:
  /// The nonzero values. Most recur, at each age of an episode or in each state.
  struct Values {
    std::vector<Rational> numbers;
    /// In the order of the links: a link, and the place of its value among the numbers.
    std::vector<std::pair<Index, Index>> entries;
  };

  /// 0 on every link.
  LinkFactor() = default;
  /// The stream outlives this.
  LinkFactor(const EpisodeStream& stream, Values values);

  [[nodiscard]] bool empty() const { return shared_ == nullptr; }
  [[nodiscard]] std::size_t size() const;

  friend LinkFactor operator*(const LinkFactor& x, const LinkFactor& y);
  friend LinkFactor operator+(const LinkFactor& x, const LinkFactor& y);

  // The rest is for a factor that is not empty.

  /// With 0 on the links after which nothing is read.
  [[nodiscard]] LinkFactor onward() const;
  /// By node: the factor's mean over the links that leave it.
  [[nodiscard]] const EnclosureVector& means() const;
  /// Nodes by nodes, for an onward factor: its values times the links' probabilities.
  [[nodiscard]] const SparseMatrix& matrix() const;
  /// Of that matrix.
  [[nodiscard]] Divergence& divergence() const;

 private:
  struct Shared;

  /// The result of an operation on two factors that are not empty, made at most once.
  template <class Make>
  static LinkFactor remembered(char operation, const LinkFactor& x, const LinkFactor& y, Make make);

  std::shared_ptr<Shared> shared_;
};

}  // namespace rloracle
