rloracle_library(core PRIVATE TBB::tbb rloracle::mpfr)
