rloracle_library(evidence USES judge)
