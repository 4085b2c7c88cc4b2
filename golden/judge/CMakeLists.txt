rloracle_library(judge USES statistics moments sampling solve cases format)
