rloracle_library(average USES core linear values control)
