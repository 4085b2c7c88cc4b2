rloracle_library(approximation USES core linear values)
