#include "bindings.hpp"

namespace rloracle::python {

void bind_reports(nb::module_& module) {
  using cli::Report;
  nb::class_<Report>(module, "Report")
      .def_ro("errors", &Report::errors)
      .def("status", [](const Report& self) { return static_cast<int>(self.status); })
      .def("text", [](const Report& self) { return written_text(self.write_text); })
      .def("json", [](const Report& self) { return written_text(self.write_json); });

  offer_work(module, "verify", cli::verify_report);
  offer_work(module, "claims", cli::claims_report);
  offer_work(module, "update", cli::update_report);
  module.def("cases", cli::cases_report);
}

}  // namespace rloracle::python
