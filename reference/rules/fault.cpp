#include "rloracle/rules/fault.hpp"

#include "rloracle/rules/named.hpp"

namespace rloracle {

Form FaultForm::declared() const {
  Form form = fault->forms.begin()[index];
  if (form.decides.empty()) form.decides = fault->name;
  return form;
}

std::string FaultForm::name() const {
  const std::string_view form = declared().name;
  return fmt::format("{}{}{}", fault->name, form.empty() ? "" : ":", form);
}

Faults concerning(Parts parts, Faults faults) {
  std::erase_if(faults, [&](const Fault* fault) {
    return parts != ~Parts{0} && ((fault->parts & ~parts) != 0 || (fault->unless & parts) != 0);
  });
  return faults;
}

std::vector<FaultForm> forms_of(const Faults& faults, Places places) {
  std::vector<FaultForm> forms;
  for (const Fault* fault : faults) {
    for (FaultForm form(*fault); form.index < fault->forms.size(); ++form.index) {
      const Places only_in = form.declared().only_in;
      if (only_in == 0 || (only_in & places) != 0) forms.push_back(form);
    }
  }
  return forms;
}

FaultForm fault_form_named(std::string_view name, const Faults& faults, bool convention) {
  const std::size_t colon = name.find(':');
  const Fault& fault =
      *named(faults, name.substr(0, colon), "fault of this estimator", &Fault::name);
  if (convention && !fault.convention) {
    throw InputError(fmt::format("{} is a fault, not a convention. {}", fault.name, fault.remedy));
  }
  if (colon == std::string_view::npos) return fault;
  if (fault.forms.size() == 1) {
    throw InputError(fmt::format("{} has no named forms; leave out the colon", fault.name));
  }
  const Form form =
      named(fault.forms, name.substr(colon + 1),
            fault.convention ? "form of this convention" : "form of this fault", &Form::name);
  return {fault, fault.index_of(form.name)};
}

}  // namespace rloracle
