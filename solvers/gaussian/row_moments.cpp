// An episode's states and actions are affine in independent Gaussians z, with z[0] = 1. A row is
// Σ S_t W_t, where a score S_t is a product of two affine forms and a weight W_t is quadratic.
//
// E[S_t S_u W_t W_u] is the coefficient of s t in E[S_t S_u exp(s W_t + t W_u)]. Under that tilt z
// is still Gaussian, so Isserlis's theorem gives it from means and covariances that are kept to
// first order in s and in t.

#include <algorithm>
#include <array>
#include <iterator>
#include <map>

#include "rloracle/gaussian/algebra.hpp"
#include "rloracle/gaussian/regulator.hpp"

namespace rloracle::gaussian {
namespace {

/// The coefficients of 1, s, t and s t, where s² = t² = 0.
using Jet = std::array<Rational, 4>;

void add_product(Jet& sum, const Jet& x, const Jet& y) {
  for (std::size_t i = 0; i < 4; ++i) {
    for (std::size_t j = 0; j < 4 && !x[i].is_zero(); ++j) {
      if ((i & j) != 0 || y[j].is_zero()) continue;
      thread_local Rational term;
      mpq_mul(raw(term), raw(x[i]), raw(y[j]));
      sum[i | j] += term;
    }
  }
}

struct Trajectory {
  Trajectory(const Regulator& task, const std::vector<Score>& scores,
             const std::vector<Weight>& by_step);

  /// Of z.
  Numbers variances = {0};
  /// For each step in turn: the state, the constant 1, and the action less its mean.
  Rows forms;
  /// By step: the symmetric matrix of W_t = z'Az.
  std::vector<Rows> weights;
};

Trajectory::Trajectory(const Regulator& task, const std::vector<Score>& scores,
                       const std::vector<Weight>& by_step) {
  const std::vector<Source> start = *sources_of(task.start_covariance);
  const std::vector<Source> noise = *sources_of(task.noise);
  const std::size_t steps = by_step.size();
  const std::size_t size = 1 + start.size() + (steps - 1) * noise.size() + steps * task.actions();
  weights.assign(steps, zeros(size, size));
  Rows x = zeros(task.states(), size);
  for (std::size_t i = 0; i < x.size(); ++i) x[i][0] = task.start_mean[i];
  for (std::size_t u = 0; u < steps; ++u) {
    for (const Source& source : u == 0 ? start : noise) {
      for (std::size_t i = 0; i < x.size(); ++i) x[i][variances.size()] = source.direction[i];
      variances.push_back(source.variance);
    }
    forms.insert(forms.end(), x.begin(), x.end());
    forms.emplace_back(size)[0] = 1;
    Rows action = zeros(task.actions(), size);
    add_scaled(action, 1, product(task.gain, x));
    for (std::size_t i = 0; i < action.size(); ++i) {
      action[i][0] += task.offset[i];
      action[i][variances.size()] = forms.emplace_back(size)[variances.size()] = 1;
      variances.push_back(scores[i].variance);
    }
    Rows next = product(task.control, action);
    add_scaled(next, 1, product(task.dynamics, x));

    for (std::size_t i = 0; i < action.size(); ++i) action[i][0] -= task.target[i];
    Rows cost = congruent(symmetric_part(task.action_cost), action);
    add_scaled(cost, 1, congruent(symmetric_part(task.state_cost), x));
    for (std::size_t t = 0; t < steps; ++t) add_scaled(weights[t], -by_step[t].of_reward[u], cost);
    weights[u][0][0] += by_step[u].constant;
    x = std::move(next);
  }
}

/// A form times the variances D of z.
Numbers spread_of(Numbers form, const Numbers& variances) {
  for (std::size_t k = 0; k < form.size(); ++k) {
    if (!form[k].is_zero()) form[k] *= variances[k];
  }
  return form;
}

/// What all pairs of steps share. Products of whole matrices spare most of the gcds.
struct SharedProducts {
  explicit SharedProducts(const Trajectory& path);

  /// By form l: Dl.
  Rows spreads;
  /// By step and then by form: 2ADl.
  std::vector<Rows> slopes;
  /// Of the weights of two steps.
  Rows covariances;
};

SharedProducts::SharedProducts(const Trajectory& path) {
  const Numbers& d = path.variances;
  for (const Numbers& form : path.forms) spreads.push_back(spread_of(form, d));
  Rows doubled = zeros(spreads.size(), d.size());
  add_scaled(doubled, 2, spreads);
  // Cov(z'Az, z'Bz) sums A[k][j] B[k][j] times 4 d[k] d[j] over j < k, and half that for j = k.
  Numbers factors;
  for (std::size_t k = 1; k < d.size(); ++k) {
    for (std::size_t j = 0; j <= k; ++j)
      factors.push_back((j < k ? 4 : 2) * d[k] * (j == 0 ? Rational(1) : d[j]));
  }
  Rows entries;
  Rows weighed;
  for (const Rows& weight : path.weights) {
    slopes.push_back(product(doubled, weight));
    Numbers& lower = entries.emplace_back();
    for (std::size_t k = 1; k < d.size(); ++k)
      std::copy_n(weight[k].begin(), k + 1, std::back_inserter(lower));
    weighed.push_back(spread_of(lower, factors));
  }
  covariances = product(weighed, transposed(entries));
}

/// The Gaussian of z, tilted by the weights of two steps.
class Tilt {
 public:
  Tilt(const Trajectory& path, const SharedProducts& shared, std::size_t t, std::size_t u)
      : path_(path),
        spreads_(shared.spreads),
        slopes_{&shared.slopes[t], &shared.slopes[u]},
        weights_{&path.weights[t], &path.weights[u]} {
    const Numbers& d = path.variances;
    const Rows& a = *weights_[0];
    const Rows& b = *weights_[1];
    mass_ = {1, a[0][0], b[0][0], shared.covariances[t][u]};
    for (std::size_t k = 1; k < d.size(); ++k) {
      mass_[1] += d[k] * a[k][k];
      mass_[2] += d[k] * b[k][k];
    }
    mass_[3] += mass_[1] * mass_[2];
  }

  /// E[exp(s W_t + t W_u) Π forms].
  [[nodiscard]] const Jet& expectation(const std::vector<std::size_t>& forms) {
    if (forms.empty()) return mass_;
    const auto [place, is_new] = expectations_.try_emplace(forms);
    Jet& sum = place->second;
    if (!is_new) return sum;
    const std::vector<std::size_t> rest(forms.begin() + 1, forms.end());
    add_product(sum, pushed(forms[0]).mean, expectation(rest));
    for (std::size_t k = 0; k < rest.size(); ++k) {
      std::vector<std::size_t> others = rest;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(k));
      add_product(sum, covariance(forms[0], rest[k]), expectation(others));
    }
    return sum;
  }

 private:
  /// For a form: D times its slope under each weight.
  struct Pushed {
    std::array<Numbers, 2> spread_slope;
    Jet mean;
  };

  [[nodiscard]] const Numbers& slope(std::size_t q, std::size_t form) const {
    return (*slopes_[q])[form];
  }

  const Pushed& pushed(std::size_t form) {
    const auto [place, is_new] = pushed_.try_emplace(form);
    Pushed& l = place->second;
    if (!is_new) return l;
    l.mean[0] = path_.forms[form][0];
    for (std::size_t q = 0; q < 2; ++q) {
      l.spread_slope[q] = spread_of(slope(q, form), path_.variances);
      l.mean[1 + q] = slope(q, form)[0];
      l.mean[3] += 2 * dot(l.spread_slope[q], (*weights_[1 - q])[0]);
    }
    return l;
  }

  /// From (D⁻¹ - 2A)⁻¹ = D + D 2A D + D 2A D 2A D + ...
  const Jet& covariance(std::size_t first, std::size_t second) {
    const auto [place, is_new] = covariances_.try_emplace(std::minmax(first, second));
    if (is_new) {
      const Pushed& x = pushed(first);
      const Numbers& spread = spreads_[first];
      place->second = {
          dot(spread, path_.forms[second]), dot(spread, slope(0, second)),
          dot(spread, slope(1, second)),
          dot(x.spread_slope[0], slope(1, second)) + dot(x.spread_slope[1], slope(0, second))};
    }
    return place->second;
  }

  const Trajectory& path_;
  const Rows& spreads_;
  std::array<const Rows*, 2> slopes_;
  std::array<const Rows*, 2> weights_;
  Jet mass_;
  std::map<std::size_t, Pushed> pushed_;
  std::map<std::pair<std::size_t, std::size_t>, Jet> covariances_;
  std::map<std::vector<std::size_t>, Jet> expectations_;
};

}  // namespace

Moments reinforce_moments(const Regulator& task, const Reinforce& rule) {
  const std::vector<Weight> weights = weights_of(task, rule);
  const std::size_t n = task.states();
  const std::size_t stride = n + 1 + task.actions();
  const auto steps = static_cast<double>(weights.size());
  const double size = steps * static_cast<double>(stride);
  // Ten times dearer than a gradient's operations, since a check needs some twenty such moments.
  require_affordable(task, 10 * size * size * (n == 0 ? 1 : size), 8 * steps,
                     "shorten --horizon, use fewer dimensions");
  require_valid(task);
  const std::vector<Score> scores = scores_of(task, rule);
  const std::vector<Column> columns = columns_of(task, rule);
  const Trajectory path(task, scores, weights);
  const SharedProducts shared(path);

  Numbers means(columns.size());
  Numbers squares(columns.size());
  for (std::size_t t = 0; t < weights.size(); ++t) {
    for (std::size_t u = t; u < weights.size(); ++u) {
      Tilt tilt(path, shared, t, u);
      for (std::size_t k = 0; k < columns.size(); ++k) {
        const Score& score = scores[columns[k].action];
        const Rational factor = columns[k].feature ? score.linear : score.square;
        const Rational constant = columns[k].feature ? 0 : score.constant;
        const std::size_t e = n + 1 + columns[k].action;
        const std::size_t other = columns[k].feature.value_or(e);
        const Jet& early = tilt.expectation({t * stride + e, t * stride + other});
        const Jet& late = tilt.expectation({u * stride + e, u * stride + other});
        const Jet& both = tilt.expectation(
            {u * stride + e, t * stride + e, u * stride + other, t * stride + other});
        const Jet& mass = tilt.expectation({});
        squares[k] += (t == u ? 1 : 2) *
                      (factor * factor * both[3] - factor * constant * (early[3] + late[3]) +
                       constant * constant * mass[3]);
        if (t == u) means[k] += factor * early[1] - constant * mass[1];
      }
    }
  }
  Moments moments;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    moments.mean.emplace_back(means[k]);
    moments.variance.emplace_back(squares[k] - means[k] * means[k]);
  }
  return moments;
}

}  // namespace rloracle::gaussian
