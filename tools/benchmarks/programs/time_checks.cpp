// Times the reference TD(0) and the mean test, and prints the best of five runs as JSON.
//
//   time_checks td0 RUNS STEPS THREADS   FrozenLake 4x4, as check_tables.py runs it in Gymnasium
//   time_checks mean-test FILE COLUMNS   raw doubles of mean 0 and deviation 1, with ε = 0.05

#include <chrono>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>

#include <fmt/format.h>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/sampling/table_samplers.hpp"
#include "rloracle/statistics/mean_test.hpp"

namespace rloracle::benchmarks {
namespace {

/// `work` returns numbers by which its result can be compared.
void print_timing(const std::function<std::string()>& work) {
  double wall = HUGE_VAL;
  double cpu = HUGE_VAL;
  std::string result;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t ticks = std::clock();
    result = work();
    cpu = std::min(cpu, static_cast<double>(std::clock() - ticks) / CLOCKS_PER_SEC);
    wall = std::min(
        wall, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  fmt::print("{{\"seconds\": {}, \"cpu\": {}, \"result\": [{}]}}\n", wall, cpu, result);
}

void time_td0(std::size_t runs, std::size_t steps, std::size_t threads) {
  const ThreadLimit limit(threads);
  const Model lake = load_case("frozenlake-4x4");
  Experiment experiment{&lake.mdp, Policy::uniform(lake.mdp), fraction(99, 100), lake.start};
  experiment.steps = steps;
  experiment.time_limit = 100;
  print_timing([&] {
    std::size_t digest = 0;
    sample_rows(table_sampler(experiment, Bootstrap::state_value), lake.mdp.state_count(), runs, 1,
                [&](std::span<const double> block) {
                  for (const double value : block)
                    digest = digest * 31 + std::bit_cast<std::size_t>(value);
                });
    return std::to_string(digest);
  });
}

void time_mean_test(const std::string& path, std::size_t columns) {
  std::vector<double> rows(std::filesystem::file_size(path) / sizeof(double));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(rows.data()),
            static_cast<std::streamsize>(rows.size() * sizeof(double)));
  print_timing([&] {
    MeanTest test(std::vector(columns, Hypothesis{0, 1, 0}), 0.05);
    test.add(rows);
    const MeanTestResult result = test.result();
    return fmt::format("{}, {}", result.log_fail_evidence, result.log_pass_evidence);
  });
}

}  // namespace
}  // namespace rloracle::benchmarks

int main(int count, char** arguments) try {
  using namespace rloracle::benchmarks;
  const std::vector<std::string> words(arguments, arguments + count);
  if (words.at(1) == "td0") {
    time_td0(std::stoul(words.at(2)), std::stoul(words.at(3)), std::stoul(words.at(4)));
  } else {
    time_mean_test(words.at(2), std::stoul(words.at(3)));
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
