rloracle_library(approximation USES core dense linear values)
