rloracle_library(gradients USES core linear values)
