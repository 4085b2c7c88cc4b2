rloracle_library(statistics USES core)
