rloracle_library(judge USES findings moments gaussian rollouts sampling solve huber policies cases format)
