#pragma once

#include <string>
#include <vector>

namespace rloracle {

struct CatalogueFile {
  /// "<case>/<policy>.json", or "<case>/<policy>-<parameter>-<value>.json" for a variant, below golden/data/v1.
  std::string path;
  std::string text;
};

/// The golden files of every case and variant, at its own discount and start: for the uniform
/// policy, the optimal one where there is a choice, and at the usual settings each named one.
[[nodiscard]] std::vector<CatalogueFile> catalogue_files();

}  // namespace rloracle
