rloracle_library(sampling USES rules PRIVATE rloracle::random123)
