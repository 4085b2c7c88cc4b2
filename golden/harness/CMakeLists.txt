rloracle_library(harness USES judge)
