rloracle_test(io io)
target_link_libraries(test_io PRIVATE nlohmann_json::nlohmann_json)
