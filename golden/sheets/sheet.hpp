#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "rloracle/core/enclosure.hpp"
#include "rloracle/core/mdp.hpp"
#include "rloracle/io/output_file.hpp"

namespace rloracle {

struct Axis {
  std::string name;
  std::vector<std::string> labels;
};

/// Labelled 0, 1, ...
[[nodiscard]] Axis numbered_axis(std::string name, std::size_t count);
[[nodiscard]] Axis state_axis(const Mdp& mdp);
[[nodiscard]] Axis action_axis(const Mdp& mdp);
/// Labelled "state:action".
[[nodiscard]] Axis pair_axis(const Mdp& mdp);

/// Numbers in row-major order. A scalar has no axes.
struct Cells {
  std::vector<Axis> axes;
  /// Empty where there is no such number, as for an action that is not available.
  std::vector<std::optional<Enclosure>> values;

  [[nodiscard]] bool is_exact() const;
};

/// From any range of fractions or enclosures.
template <class Values>
[[nodiscard]] Cells cells(std::vector<Axis> axes, Values&& values) {
  Cells result{std::move(axes)};
  for (const auto& value : values) result.values.emplace_back(value);
  return result;
}

/// The same from rows along the last axis.
template <class Rows>
[[nodiscard]] Cells matrix_cells(std::vector<Axis> axes, const Rows& rows) {
  return cells(std::move(axes), rows | std::views::join);
}

[[nodiscard]] inline Cells scalar(const Enclosure& value) { return {{}, {value}}; }

/// By state and action, from anything that is indexed by pair.
template <class Values>
[[nodiscard]] Cells pair_cells(const Mdp& mdp, const Values& by_pair) {
  const std::size_t width = mdp.actions().size();
  Cells result{{state_axis(mdp), action_axis(mdp)}};
  result.values.resize(mdp.state_count() * width);
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    result.values[mdp.state_of(pair) * width + mdp.action_of(pair)] = by_pair[pair];
  }
  return result;
}

struct SheetEntry {
  /// In snake case: the key in JSON, and the attribute in Python.
  std::string name;
  std::variant<Cells, std::string, bool, long> content;
};

/// A method's true quantities, with all that decides them. Its JSON is the method's golden data.
struct Sheet {
  /// One sentence, above the text form.
  std::string title;
  /// If the method has a model, and it is not too large to store.
  std::shared_ptr<const Mdp> mdp;
  /// The text form leaves out those with axes.
  std::vector<SheetEntry> settings;
  std::vector<SheetEntry> results;
  /// The proven digits of whatever is no fraction.
  long digits = 0;
};

/// Throws logic_error unless the numbers fill their axes, axes of one name are the same, and no
/// enclosure is wider than 10^-digits / 2 times max(1, |value|). Accuracy::digits gives that.
void require_sound(const Sheet& sheet);

/// The doubles that the JSON gives as `float`, with NaN where it has null.
[[nodiscard]] std::vector<double> nearest_doubles(const Cells& cells, long digits);

void write_sheet_json(Sink& sink, std::string_view method, const Sheet& sheet);

}  // namespace rloracle
