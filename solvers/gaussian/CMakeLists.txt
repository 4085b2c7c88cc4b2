rloracle_library(gaussian USES core rules moments dense)
