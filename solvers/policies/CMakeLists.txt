rloracle_library(policies USES solve dense)
