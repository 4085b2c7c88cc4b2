rloracle_library(rollouts USES moments solve PRIVATE rloracle::mpfr)
