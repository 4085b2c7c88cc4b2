#pragma once

#include <string>
#include <vector>

namespace rloracle {

struct CatalogueFile {
  /// "<case>/<policy>.json", or "<case>/<policy>-<parameter>-<value>.json" for a variant, below
  /// golden/data/v1.
  std::string path;
  std::string text;
};

/// The golden files of every case, at its own discount and start: for the uniform policy, each
/// named one, and the optimal one where there is a choice. A variant has one file.
[[nodiscard]] std::vector<CatalogueFile> catalogue_files();

}  // namespace rloracle
