rloracle_library(iterative USES core linear values control solve)
