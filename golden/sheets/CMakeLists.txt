rloracle_library(sheets USES core io)
