#pragma once

#include "rloracle/cli/command.hpp"
#include "rloracle/io/json_writer.hpp"
#include "rloracle/judge/judgement.hpp"

// The parts of a report that check, replay and selfcheck share.

namespace rloracle::cli {

/// The entry that a report points to.
struct WorstEntry {
  Index state;
  std::optional<Index> action;
  double expected;
  double observed;
};

[[nodiscard]] Status status_of(Verdict verdict);
/// "PASS".
[[nodiscard]] std::string verdict_word(Verdict verdict);

/// One labelled line below the verdict.
void print_finding(std::string_view label, std::string_view text);
/// The worst entry, the cause, and the known faults that remain.
void print_findings(const Judgement& judgement, const Mdp& mdp, const WorstEntry& worst);

/// The same, as members of the open object.
void write_findings(JsonWriter& json, const Judgement& judgement, const Mdp& mdp,
                    const WorstEntry& worst);

}  // namespace rloracle::cli
