rloracle_library(vectors USES findings sampling PRIVATE rloracle::mpfr)
