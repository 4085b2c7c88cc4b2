rloracle_library(format USES core io cases)
