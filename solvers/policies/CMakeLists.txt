rloracle_library(policies USES solve approximation)
