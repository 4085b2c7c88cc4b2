rloracle_library(judge USES statistics moments gaussian rollouts sampling solve huber policies cases format)
