#pragma once

// What most programs need. It includes Boost.Multiprecision and fmt, and no other library.

#include "rloracle/approximation/linear_values.hpp"
#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/games/exploitability.hpp"
#include "rloracle/games/game_tables.hpp"
#include "rloracle/games/self_play.hpp"
#include "rloracle/generate/generate.hpp"
#include "rloracle/harness/check_learner.hpp"
#include "rloracle/huber/fixed_range.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/judge/black_box/fixed_points.hpp"
#include "rloracle/judge/methods/gaussian_claim.hpp"
#include "rloracle/policies/derivatives.hpp"
#include "rloracle/policies/trust_region.hpp"
#include "rloracle/rollouts/rollout_update.hpp"
#include "rloracle/search/search_check.hpp"
#include "rloracle/solve/solve.hpp"
#include "rloracle/vectors/check_function.hpp"
#include "rloracle/verify/verify.hpp"
