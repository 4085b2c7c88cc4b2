#include "bindings.hpp"

namespace rloracle::python {

void bind_reports(nb::module_& module) {
  using cli::Report;
  nb::class_<Report>(module, "Report")
      .def_ro("errors", &Report::errors)
      .def("status", [](const Report& self) { return static_cast<int>(self.status); })
      .def("text", [](const Report& self) { return written_text(self.write_text); })
      .def("json", [](const Report& self) { return written_text(self.write_json); });

  const auto offer = [&](const char* name, Report (*work)(const cli::Arguments&)) {
    module.def(
        name,
        [work](const cli::Arguments& arguments) {
          return released(arguments, [&] { return work(arguments); });
        },
        "arguments"_a);
  };
  offer("verify", cli::verify_report);
  offer("claims", cli::claims_report);
  offer("update", cli::update_report);
  module.def("cases", cli::cases_report);
}

}  // namespace rloracle::python
