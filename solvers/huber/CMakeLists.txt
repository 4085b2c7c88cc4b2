rloracle_library(huber USES core rules linear)
