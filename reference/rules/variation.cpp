#include "rloracle/rules/variation.hpp"

namespace rloracle {

void Variation::add(FaultForm added) {
  *this =
      except([&](FaultForm form) { return form.declared().decides == added.declared().decides; });
  append(added);
}

bool Variation::holds(const Fault& fault) const {
  return std::ranges::count(forms(), &fault, &FaultForm::fault) > 0;
}

bool Variation::holds(FaultForm form) const { return std::ranges::count(forms(), form) > 0; }

void Variation::append(FaultForm form) {
  forms_.at(count_++) = form;
  marks_ |= form.fault->mark;
}

}  // namespace rloracle
