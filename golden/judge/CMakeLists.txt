rloracle_library(judge USES statistics moments gaussian rollouts sampling solve policies cases format)
