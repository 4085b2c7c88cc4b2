rloracle_library(solve USES core linear values control average gradients)
