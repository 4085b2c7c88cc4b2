rloracle_library(io USES core PRIVATE nlohmann_json::nlohmann_json rloracle::csv rloracle::utf8proc)
