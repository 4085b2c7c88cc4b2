rloracle_library(control USES core linear values)
