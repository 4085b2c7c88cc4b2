# test_install.py builds the consumer. This target only brings it before clang-tidy.
add_library(consumer_for_lint OBJECT EXCLUDE_FROM_ALL consumer/consumer_test.cpp)
target_link_libraries(consumer_for_lint PRIVATE rloracle::rloracle)
