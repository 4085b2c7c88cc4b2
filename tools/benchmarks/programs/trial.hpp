#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <span>
#include <string>

#include "rloracle/core/mdp.hpp"

namespace rloracle::benchmarks {

/// What a timing program is asked: PROGRAM METHOD MODEL [DIGITS [THREADS [DISCOUNT [LIMIT]]]].
struct Trial {
  std::string method;
  Mdp mdp;
  /// 0 asks for fractions.
  long digits = 0;
  Rational discount;
  /// SIGALRM ends the process if the first solve takes more seconds than this, unless it is 0.
  double limit = 0;
};

/// Sends SIGALRM after so many seconds; 0 cancels it.
void set_alarm(double seconds);

/// Reads the command line and the model, calls `body`, and gives the exit status.
int run_trial(int count, char** arguments, const std::function<void(const Trial&)>& body);

/// JSON with "seconds", and "values" for the states that have actions: each
/// fraction with both terms taken modulo 2^61 - 1, or a decimal with `digits` + 5 places.
void print_result(const Trial& trial, double seconds, std::span<const Rational> values);

/// Times `solve` up to five times, or until half a second is spent, and then prints the best time
/// and its answer, as peers/trial.py does. Freeing an answer is not timed.
template <class Solve, class Convert>
void measure(const Trial& trial, const Solve& solve, const Convert& to_rationals) {
  using Clock = std::chrono::steady_clock;
  double best = std::numeric_limits<double>::infinity();
  double spent = 0;
  set_alarm(trial.limit);
  for (int repeat = 1;; ++repeat) {
    const auto start = Clock::now();
    const auto answer = solve();
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    set_alarm(0);
    best = std::min(best, seconds);
    spent += seconds;
    if (repeat == 5 || spent > 0.5) return print_result(trial, best, to_rationals(answer));
  }
}

}  // namespace rloracle::benchmarks
