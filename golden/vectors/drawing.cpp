#include "rloracle/vectors/drawing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "rloracle/sampling/random_stream.hpp"

namespace rloracle::vectors {
namespace {

/// FNV-1a, so that a vector's numbers depend on its name and not on its place in a list.
std::uint64_t stream_of(std::string_view name) {
  std::uint64_t hash = 14695981039346656037U;
  for (const char letter : name)
    hash = (hash ^ static_cast<unsigned char>(letter)) * 1099511628211U;
  return hash;
}

double ten_to(int exponent) {
  double power = 1;
  for (int k = 0; k < exponent; ++k) power *= 10;
  return power;
}

/// Draws thousandths, which dyadic plans round to eighths, so that every number has a short text.
class Drawing {
 public:
  Drawing(const Rule& rule, const Plan& plan, RandomStream random)
      : rule_(rule), plan_(plan), random_(random) {}

  Inputs draw() && {
    for (const bool dependent : {false, true}) {
      for (const Input& input : rule_.inputs) {
        if (input.source.empty() != dependent) inputs_.emplace(input.name, array_for(input));
      }
    }
    return std::move(inputs_);
  }

 private:
  [[nodiscard]] std::size_t length(char axis) const {
    if (axis == 't' || axis == 'k') return plan_.steps;
    return axis == 'b' || axis == 'g' ? plan_.rows : plan_.width;
  }
  std::size_t below(std::size_t count) { return random_.below(static_cast<std::uint32_t>(count)); }

  /// In thousandths, and never 0, which hides faults.
  double between(int low, int high, int dyadic_step = 125) {
    const int step = plan_.dyadic ? dyadic_step : 1;
    for (;;) {
      const int x = (low + static_cast<int>(below(high - low + 1))) / step * step;
      if (x != 0) return x;
    }
  }

  /// Thousandths times a power of ten, rounded once.
  static double scaled(double thousandths, int exponent = 0) {
    return exponent >= 3 ? thousandths * ten_to(exponent - 3) : thousandths / ten_to(3 - exponent);
  }
  static double thousandths_of(double x, int exponent = 0) {
    return std::round(x / scaled(1, exponent));
  }

  double signed_value(int most, int dyadic_step) {
    if (plan_.pattern == Plan::constant) return 3;
    if (plan_.pattern == Plan::sparse && below(2) == 0) return 0;
    const double x = between(plan_.pattern == Plan::positive ? 0 : -most,
                             plan_.pattern == Plan::negative ? 0 : most, dyadic_step);
    return scaled(x, plan_.exponent);
  }

  /// In thousandths.
  double outcome() {
    return between(plan_.pattern == Plan::positive ? 0 : -1000,
                   plan_.pattern == Plan::negative ? 0 : 1000);
  }

  bool flag(std::size_t place, unsigned bit) {
    if (plan_.flags == Plan::all_alike) return (plan_.flag_bits >> bit & 1U) != 0;
    if (plan_.flags == Plan::every_combination) {
      return (place % plan_.rows >> (2 * (place / plan_.rows) + bit) & 1U) != 0;
    }
    return plan_.flags != Plan::none && below(plan_.flags == Plan::rare ? 300 : 5) == 0;
  }

  double entry(const Input& input, std::size_t place) {
    const int exponent = plan_.exponent;
    const auto source = [&](std::size_t i) { return inputs_.find(input.source)->second.values[i]; };
    switch (input.kind) {
      case Kind::parameter:
      case Kind::count:
        return input.choices[plan_.dyadic ? 0 : 1];
      case Kind::terminated:
        return flag(place, 0) ? 1 : 0;
      case Kind::truncated:
        return flag(place, 1) ? 1 : 0;
      case Kind::mask:
        return below(5) < 3 ? 1 : 0;
      case Kind::action: {
        std::size_t action = below(plan_.width);
        while (!input.source.empty() && source(place * plan_.width + action) == 0) {
          action = below(plan_.width);
        }
        return static_cast<double>(action);
      }
      case Kind::reward:
        return signed_value(plan_.dyadic ? 9999 : 3000, 1000);
      case Kind::value:
      case Kind::action_value:
        return signed_value(plan_.dyadic ? 8499 : 5000, 500);
      case Kind::nearby:
        if (plan_.pattern == Plan::far) return scaled(between(-1200, 1200));
        return scaled(thousandths_of(source(place), exponent) + between(-1200, 1200), exponent);
      case Kind::logit: {
        // Large logits share an offset, or lie apart by less than float32's exp can span.
        const double offset = exponent != 3 ? 0 : place / plan_.width % 2 == 0 ? 1e6 : -1e6;
        return scaled(between(-3000, 3000) * (exponent == 5 ? 10 : 1) + offset,
                      std::min(exponent, 0));
      }
      case Kind::policy:
      case Kind::prior:
      case Kind::visits:
        return 0;
      case Kind::player:
        return static_cast<double>(below(2));
      case Kind::outcome:
        return scaled(outcome());
      case Kind::value_sum:
        return scaled(outcome() * source(place));
      case Kind::probability:
        return scaled(between(20, 1000), exponent < -3 ? -4 : exponent < 0 ? -2 : 0);
      case Kind::behaviour_probability:
        if (plan_.dyadic) return std::ldexp(0.25, static_cast<int>(below(3)));
        // Where both policies' probabilities are tiny, no clip hides an epsilon in the divisor.
        return scaled(between(20, 1000), exponent < -3 ? -4 : exponent > 1 ? -2 : 0);
      case Kind::log_probability:
        return scaled(between(-4000, -700) - (exponent > 1 ? 8000 : 0));
      case Kind::other_log_probability: {
        const int spread = exponent > 1 ? 8000 : exponent == 0 || exponent == 1 ? 700 : 20;
        return scaled(thousandths_of(source(place)) + between(-spread, spread));
      }
      case Kind::ratio:
        return scaled(between(300, 2000), place % 3 == 0 ? 0 : exponent);
      case Kind::mean:
        return scaled(between(-2000, 2000),
                      plan_.pattern == Plan::far ? static_cast<int>(place % 4) : exponent);
      case Kind::log_std:
        return scaled(between(-1200, 1000) + 2300 * exponent);
    }
    return 0;
  }

  /// The places in a line that the input's mask allows.
  [[nodiscard]] std::vector<std::size_t> allowed(const Input& input, std::size_t index) const {
    const std::vector<double>& mask = inputs_.find(input.source)->second.values;
    std::vector<std::size_t> places;
    for (std::size_t k = 0; k < plan_.width; ++k) {
      if (mask[index * plan_.width + k] != 0) places.push_back(k);
    }
    return places;
  }

  /// Equal priors would make moves without visits tie.
  void draw_priors(std::span<double> line, const std::vector<std::size_t>& legal) {
    const std::size_t parts = plan_.dyadic ? 64 : 1000;
    std::set<std::size_t> shares;
    while (shares.size() < legal.size()) {
      std::set<std::size_t> cuts = {0, parts};
      while (cuts.size() <= legal.size()) cuts.insert(below(parts));
      shares.clear();
      auto cut = cuts.begin();
      for (const std::size_t place : legal) {
        const std::size_t begin = *cut++;
        shares.insert(*cut - begin);
        line[place] = static_cast<double>(*cut - begin) / static_cast<double>(parts);
      }
    }
  }

  /// Most nodes have few visits, where one more matters; every fourth has tens of thousands.
  void draw_visits(std::span<double> line, const std::vector<std::size_t>& legal,
                   std::size_t index) {
    constexpr std::array<std::size_t, 4> ranges = {3, 2, 6, 400};
    for (const std::size_t place : legal)
      line[place] = static_cast<double>(below(ranges[index % 4]));
    line[legal[below(legal.size())]] += index % 4 == 3 ? 50'000 : 1;
  }

  /// Gives one line along the last axis what its kind promises.
  void finish_line(const Input& input, std::span<double> line, std::size_t index) {
    const bool tie = plan_.pattern == Plan::tied && index % 2 == 0;
    if (input.kind == Kind::mask) line[below(line.size())] = 1;
    if (input.kind == Kind::mask && tie && input.axes == "ba") line[0] = line[1] = 1;
    if (input.kind == Kind::reward && tie && input.axes == "gs") std::ranges::fill(line, line[0]);
    if (input.kind == Kind::prior) draw_priors(line, allowed(input, index));
    if (input.kind == Kind::visits) draw_visits(line, allowed(input, index), index);
    if (input.kind == Kind::policy) {
      const int parts = plan_.dyadic ? 8 : 100;
      std::ranges::fill(line, 1);
      const std::size_t favourite = below(line.size());
      for (std::size_t k = line.size(); k < static_cast<std::size_t>(parts); ++k) {
        ++line[below(2) == 0 ? favourite : below(line.size())];
      }
      for (double& share : line) share /= parts;
    }
    if (input.kind != Kind::action_value || plan_.pattern == Plan::constant) return;
    // Where the best actions tie, they tie in every table, so that any of them may be chosen.
    for (std::size_t a = 1; a < line.size(); ++a) {
      while (std::ranges::count(line.first(a), line[a]) > 0) line[a] = entry(input, a);
    }
    if (tie) line[0] = line[1] = std::ranges::max(line) + 1;
  }

  void copy_successors(const Input& input, Array& array) const {
    const std::vector<double>& source = inputs_.find(input.source)->second.values;
    const std::size_t per_step = source.size() / plan_.steps;
    for (std::size_t i = 0; i + per_step < source.size(); ++i) {
      const std::size_t step = i / (per_step / plan_.rows);
      if (inputs_.at("terminated").values[step] + inputs_.at("truncated").values[step] == 0) {
        array.values[i] = source[i + per_step];
      }
    }
  }

  Array array_for(const Input& input) {
    std::vector<std::size_t> shape;
    for (const char axis : input.axes) shape.push_back(length(axis));
    Array array = Array::of_shape(shape);
    if (const auto given = plan_.given.find(std::string(input.name)); given != plan_.given.end()) {
      std::ranges::fill(array.values, given->second);
      return array;
    }
    for (std::size_t i = 0; i < array.values.size(); ++i) array.values[i] = entry(input, i);
    const std::size_t width = shape.empty() ? 1 : shape.back();
    for (std::size_t i = 0; i < array.values.size(); i += width) {
      finish_line(input, std::span(array.values).subspan(i, width), i / width);
    }
    if (input.successor) copy_successors(input, array);
    return array;
  }

  const Rule& rule_;
  const Plan& plan_;
  RandomStream random_;
  Inputs inputs_;
};

}  // namespace

Inputs draw_inputs(const Rule& rule, const Plan& plan, std::uint64_t seed, std::uint64_t attempt) {
  const std::string name = std::string(rule.name) + (plan.id.starts_with("types") ? "" : plan.id);
  return Drawing(rule, plan, RandomStream(seed, stream_of(name) + attempt)).draw();
}

}  // namespace rloracle::vectors
