#pragma once

#include <string>

#include "rloracle/judge/black_box/accuracy_check.hpp"
#include "rloracle/judge/black_box/transition_check.hpp"
#include "rloracle/judge/replay/replay.hpp"

// The reports of replay, transitions and accuracy, as text and as a JSON object.

namespace rloracle {

[[nodiscard]] std::string report_text(const ReplayReport& report, const Mdp& mdp);
[[nodiscard]] std::string report_text(const TransitionReport& report, const Mdp& mdp);
[[nodiscard]] std::string report_text(const AccuracyReport& report, const Mdp& mdp);

[[nodiscard]] std::string report_json(const ReplayReport& report, const Mdp& mdp);
[[nodiscard]] std::string report_json(const TransitionReport& report, const Mdp& mdp);
[[nodiscard]] std::string report_json(const AccuracyReport& report, const Mdp& mdp);

}  // namespace rloracle
