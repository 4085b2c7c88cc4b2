rloracle_library(board USES core)
