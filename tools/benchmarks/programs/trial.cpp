#include "trial.hpp"

#include <iostream>

#include <fmt/format.h>
#include <sys/time.h>

#include "rloracle/core/number_text.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/io/json_writer.hpp"
#include "rloracle/io/model_files.hpp"

namespace rloracle::benchmarks {

void set_alarm(double seconds) {
  const auto microseconds = static_cast<long>(seconds * 1e6);
  const itimerval timer{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

int run_trial(int count, char** arguments, const std::function<void(const Trial&)>& body) {
  if (count < 3) {
    std::cerr << "usage: " << arguments[0]
              << " METHOD MODEL [DIGITS [THREADS [DISCOUNT [LIMIT]]]]\n";
    return 2;
  }
  try {
    const std::size_t threads = count > 4 ? std::stoul(arguments[4]) : 1;
    const ThreadLimit limit(threads);
    Notices notices;
    body({.method = arguments[1],
          .mdp = read_model(arguments[2], notices).mdp,
          .digits = count > 3 ? std::stol(arguments[3]) : 0,
          .discount = parse_number(count > 5 ? arguments[5] : "0.99"),
          .limit = count > 6 ? std::stod(arguments[6]) : 0});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}

void print_result(const Trial& trial, double seconds, std::span<const Rational> values) {
  constexpr unsigned long prime = (1UL << 61) - 1;
  OutputFile output;
  JsonWriter json(output);
  json.begin_object().member("seconds", seconds).key("values").begin_array();
  for (Index state = 0; state < trial.mdp.state_count(); ++state) {
    if (trial.mdp.is_terminal(state)) continue;
    const mpq_srcptr value = raw(values[state]);
    json.plain_string(trial.digits > 0 ? to_decimal(values[state], trial.digits + 5)
                                       : fmt::format("{}/{}", mpz_fdiv_ui(mpq_numref(value), prime),
                                                     mpz_fdiv_ui(mpq_denref(value), prime)));
  }
  json.end_array().end_object();
  output.commit();
}

}  // namespace rloracle::benchmarks
