#include <boost/test/unit_test.hpp>

#include "rloracle/core/errors.hpp"
#include "rloracle/rules/episode_rules.hpp"
#include "rloracle/rules/faults.hpp"

using namespace rloracle;

BOOST_AUTO_TEST_CASE(forms_that_decide_the_same_matter_replace_one_another) {
  using namespace fault;
  Variation variation = {truncation_as_termination, data_dependent_scaling["length"],
                         data_dependent_scaling["own-return"]};
  variation.add(bootstrap_from_reset_observation);
  variation.add(data_dependent_scaling["deviation"]);
  BOOST_CHECK(variation ==
              Variation({data_dependent_scaling["deviation"], bootstrap_from_reset_observation,
                         data_dependent_scaling["own-return"]}));
  BOOST_TEST(!variation.has(truncation_as_termination, data_dependent_scaling["length"]));
  BOOST_TEST(variation.without(data_dependent_scaling, bootstrap_from_reset_observation).empty());
}

BOOST_AUTO_TEST_CASE(each_form_has_its_own_name_and_is_taken_for_no_other) {
  const Faults faults = faults_of(~Parts{0});
  const std::vector<FaultForm> forms = forms_of(faults, place::rollouts);
  for (const FaultForm form : forms) {
    BOOST_TEST((fault_form_named(form.name(), faults, false) == form), form.name());
    for (const FaultForm other : forms) {
      BOOST_TEST(Variation({form}).has(other) == (form == other));
      BOOST_TEST(Variation({form}).has(*other.fault) == (form.fault == other.fault));
    }
  }
  BOOST_CHECK_THROW(std::ignore = fault_form_named("reward-shifted:back", faults, false),
                    InputError);
}
