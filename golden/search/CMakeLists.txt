rloracle_library(search USES games vectors)
