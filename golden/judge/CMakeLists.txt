rloracle_library(judge USES statistics moments gaussian sampling solve policies cases format)
