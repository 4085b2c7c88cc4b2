rloracle_library(values USES core linear)
