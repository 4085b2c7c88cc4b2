#pragma once

#include <string>
#include <vector>

namespace rloracle {

struct CatalogueFile {
  /// "<case>/<policy>.json", below golden/data/v1.
  std::string path;
  std::string text;
};

/// The golden files of every catalogue case, at its own discount and start: for the uniform, the
/// optimal and each named policy, wherever the values exist.
[[nodiscard]] std::vector<CatalogueFile> catalogue_files();

}  // namespace rloracle
