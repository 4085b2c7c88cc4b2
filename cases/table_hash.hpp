#pragma once

#include <string>

#include "rloracle/core/mdp.hpp"

namespace rloracle {

/// "crc64:" and 16 hexadecimal digits, of the labels and of the outcomes in order. A formula counts
/// by how it is built, and not by the fraction that stands in for it. It shows that a table has
/// changed; it is no signature. Stored golden files hold it, so its definition is fixed.
[[nodiscard]] std::string table_hash(const Mdp& mdp);

}  // namespace rloracle
