#include "rloracle/cli/commands.hpp"

int main(int argc, char** argv) {
  return static_cast<int>(rloracle::cli::run_program(rloracle::cli::all_commands(), argc, argv));
}
