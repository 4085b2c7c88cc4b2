#include "bindings.hpp"

namespace rloracle::python {
namespace {

using Lengths = std::vector<std::size_t>;
using Entry = std::variant<std::pair<OutputArray<double>, Lengths>, std::string, bool, long>;

Entry entry_of(const Cells& cells, long digits) {
  Lengths shape;
  for (const Axis& axis : cells.axes) shape.push_back(axis.labels.size());
  return std::pair(array_of(nearest_doubles(cells, digits)), shape);
}

Entry entry_of(const auto& single, long /*digits*/) { return single; }

/// Pairs of a name and its entry: the settings, and then the results.
auto sheet_entries(const cli::Report& report) {
  const Sheet& sheet = *report.sheet;
  std::vector<std::pair<std::string, Entry>> entries;
  for (const auto* part : {&sheet.settings, &sheet.results}) {
    for (const SheetEntry& entry : *part) {
      std::visit(
          [&](const auto& x) { entries.emplace_back(entry.name, entry_of(x, sheet.digits)); },
          entry.content);
    }
  }
  return entries;
}

}  // namespace

void bind_reports(nb::module_& module) {
  using cli::Report;
  nb::class_<Report>(module, "Report")
      .def_ro("errors", &Report::errors)
      .def("status", [](const Report& self) { return static_cast<int>(self.status); })
      .def("entries", sheet_entries, "Of a method's sheet. Numbers come flat, with their shape.")
      .def("text", [](const Report& self) { return written_text(self.write_text); })
      .def("json", [](const Report& self) { return written_text(self.write_json); });

  offer_work(module, "verify", cli::verify_report);
  offer_work(module, "claims", cli::claims_report);
  offer_work(module, "update", cli::update_report);
  module.def("cases", cli::cases_report);
}

}  // namespace rloracle::python
