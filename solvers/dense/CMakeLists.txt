rloracle_library(dense USES core)
