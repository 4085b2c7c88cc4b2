#include "rloracle/core/rounded_inputs.hpp"

namespace rloracle {

bool has_formulas(const Mdp& mdp, const Question& question) {
  return !mdp.is_exact() || (question.policy && !question.policy->pool().is_exact()) ||
         (question.start && !question.start->is_exact());
}

Question rounded_question(const Mdp& mdp, Question question, long bits) {
  if (question.policy) question.policy = question.policy->rounded(mdp, bits);
  if (question.start) question.start = question.start->rounded(bits);
  return question;
}

}  // namespace rloracle
