rloracle_library(games USES board io sampling)
