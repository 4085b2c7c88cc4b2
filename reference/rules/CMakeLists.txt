rloracle_library(rules USES core)
