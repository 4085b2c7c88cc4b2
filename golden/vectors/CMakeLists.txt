rloracle_library(vectors USES judge PRIVATE rloracle::mpfr)
