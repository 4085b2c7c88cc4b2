# Header-only libraries that stay inside our sources, so that users of an installed build need none.

find_package(Eigen3 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
rloracle_find(random123 Random123/philox.h)

set(rloracle_build_only "^(Eigen3::|nlohmann_json::|CLI11::|rloracle::random123).*")
