rloracle_library(games USES cases sampling)
