rloracle_library(moments USES rules linear values)
