#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "rloracle/core/number_text.hpp"
#include "rloracle/io/model_json.hpp"
#include "rloracle/sheets/sheet.hpp"

namespace rloracle {
namespace {

using Cell = std::optional<Enclosure>;

/// Calls write(k) for each place k, in lists nested by axis. `outer` counts along earlier axes.
template <class Write>
void write_nested(JsonWriter& json, std::span<const Axis> axes, std::size_t outer,
                  const Write& write) {
  if (axes.empty()) return write(outer);
  json.begin_array();
  const std::size_t size = axes[0].labels.size();
  for (std::size_t i = 0; i < size; ++i)
    write_nested(json, axes.subspan(1), outer * size + i, write);
  json.end_array();
}

/// Of the ends as they are written.
double written_midpoint(const Enclosure& x, const Integer& unit) {
  Integer lower;
  Integer upper;
  mpz_mul(raw(lower), mpq_numref(raw(x.lower)), raw(unit));
  mpz_fdiv_q(raw(lower), raw(lower), mpq_denref(raw(x.lower)));
  mpz_mul(raw(upper), mpq_numref(raw(x.upper)), raw(unit));
  mpz_cdiv_q(raw(upper), raw(upper), mpq_denref(raw(x.upper)));
  return to_double(raw(lower += upper), raw(2 * unit));
}

void write_cells(JsonWriter& json, const Cells& cells, long digits) {
  const auto write_all = [&](std::string_view key, const auto& text_of) {
    write_nested(json.key(key), cells.axes, 0, [&](std::size_t k) {
      cells.values[k] ? json.value(text_of(*cells.values[k])) : json.null();
    });
  };
  json.begin_object().key("axes").begin_array();
  for (const Axis& axis : cells.axes) json.value(axis.name);
  json.end_array();
  const std::vector<double> floats = nearest_doubles(cells, digits);
  write_nested(json.key("float"), cells.axes, 0, [&](std::size_t k) { json.value(floats[k]); });
  const long places = digits + 1;
  if (cells.is_exact()) {
    write_all("exact", [](const Enclosure& x) { return to_text(x.lower); });
  } else {
    write_all("lower",
              [&](const Enclosure& x) { return to_decimal(x.lower, places, Rounding::down); });
    write_all("upper",
              [&](const Enclosure& x) { return to_decimal(x.upper, places, Rounding::up); });
  }
  json.end_object();
}

void write_entries(JsonWriter& json, const std::vector<SheetEntry>& entries, long digits) {
  json.begin_object();
  for (const SheetEntry& entry : entries) {
    json.key(entry.name);
    std::visit(
        [&]<class Content>(const Content& content) {
          if constexpr (std::same_as<Content, Cells>) {
            write_cells(json, content, digits);
          } else {
            json.value(content);
          }
        },
        entry.content);
  }
  json.end_object();
}

std::vector<const Cells*> all_cells(const Sheet& sheet) {
  std::vector<const Cells*> found;
  for (const auto* entries : {&sheet.settings, &sheet.results}) {
    for (const SheetEntry& entry : *entries) {
      if (const auto* cells = std::get_if<Cells>(&entry.content)) found.push_back(cells);
    }
  }
  return found;
}

}  // namespace

bool Cells::is_exact() const {
  return std::ranges::all_of(values, [](const Cell& x) { return !x || x->is_exact(); });
}

std::vector<double> nearest_doubles(const Cells& cells, long digits) {
  const bool is_exact = cells.is_exact();
  const Integer unit = power_of_ten(digits + 1);
  std::vector<double> floats;
  floats.reserve(cells.values.size());
  for (const Cell& x : cells.values) {
    const double nearest = !x ? NAN : is_exact ? to_double(x->lower) : written_midpoint(*x, unit);
    floats.push_back(std::isfinite(nearest) ? nearest : NAN);
  }
  return floats;
}

void require_sound(const Sheet& sheet) {
  const Rational widest = power(10, -sheet.digits) / 2;
  std::map<std::string, const Axis*> axes;
  for (const Cells* cells : all_cells(sheet)) {
    std::size_t size = 1;
    for (const Axis& axis : cells->axes) {
      size *= axis.labels.size();
      if (axes.try_emplace(axis.name, &axis).first->second->labels != axis.labels) {
        throw std::logic_error("two axes are named " + axis.name);
      }
    }
    if (size != cells->values.size()) throw std::logic_error("numbers do not fill their axes");
    for (const Cell& x : cells->values) {
      if (!x || x->is_exact() || x->width() <= widest) continue;
      if (x->width() > widest * x->magnitude()) {
        throw std::logic_error("an enclosure is wider than its digits");
      }
    }
  }
}

void write_sheet_json(Sink& sink, std::string_view method, const Sheet& sheet) {
  const std::vector<const Cells*> numbers = all_cells(sheet);
  JsonWriter json(sink);
  json.begin_object().member("format", "rloracle-method").member("version", 1);
  json.member("method", method);
  if (!std::ranges::all_of(numbers, &Cells::is_exact)) json.member("digits", sheet.digits);
  json.key("axes").begin_object();
  std::set<std::string> written;
  for (const Cells* cells : numbers) {
    for (const Axis& axis : cells->axes) {
      if (written.insert(axis.name).second) json.key(axis.name).array(axis.labels);
    }
  }
  json.end_object();
  write_entries(json.key("settings"), sheet.settings, sheet.digits);
  write_entries(json.key("results"), sheet.results, sheet.digits);
  if (sheet.mdp) write_json(json.key("model"), *sheet.mdp);
  json.end_object();
}

}  // namespace rloracle
