rloracle_library(generate USES core io cases format values solve moments verify)
