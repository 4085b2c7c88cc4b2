rloracle_library(judge USES statistics moments sampling)
