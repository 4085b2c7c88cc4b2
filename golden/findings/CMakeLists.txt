rloracle_library(findings USES io rules statistics)
