#pragma once

#include <string>

#include "rloracle/core/model.hpp"
#include "rloracle/io/output_file.hpp"

// Each reader takes a table or JSON, and throws InputError with the file, line, cause and remedy.

namespace rloracle {

[[nodiscard]] Model read_model(const std::string& path, Notices& notices);
[[nodiscard]] Policy read_policy(const std::string& path, const Mdp& mdp, Notices& notices);
[[nodiscard]] StateDistribution read_start(const std::string& path, const Mdp& mdp,
                                           Notices& notices);

void write_csv(Sink& sink, const Mdp& mdp);
void write_csv(Sink& sink, const Mdp& mdp, const Policy& policy);
void write_csv(Sink& sink, const Mdp& mdp, const StateDistribution& start);

}  // namespace rloracle
