rloracle_library(linear USES core PRIVATE Eigen3::Eigen rloracle::mpfr)
