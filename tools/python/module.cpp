#include "checks.hpp"

NB_MODULE(_core, module) {
  using namespace rloracle::python;
  module.attr("version") = RLORACLE_VERSION;
  bind_calls(module);
  bind_model(module);
  bind_solving(module);
  bind_reports(module);
  bind_functions(module);
  bind_checks(module);
  bind_learning(module);
}
