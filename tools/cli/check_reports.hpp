#pragma once

#include "rloracle/cli/command.hpp"
#include "rloracle/judge/findings.hpp"

namespace rloracle::cli {

[[nodiscard]] Status status_of(Verdict verdict);

void print_finding(std::string_view label, std::string_view text);
void print_findings(const Judgement& judgement, const Mdp& mdp, const WorstEntry& worst);

}  // namespace rloracle::cli
