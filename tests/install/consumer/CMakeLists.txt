# A user's project. It takes rloracle from RLORACLE_GIT if that is set, and otherwise installed.
cmake_minimum_required(VERSION 3.25...4.1)
project(consumer LANGUAGES CXX)

if(RLORACLE_GIT)
  include(FetchContent)
  FetchContent_Declare(rloracle GIT_REPOSITORY ${RLORACLE_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(rloracle)
else()
  find_package(rloracle 0.1 REQUIRED)
endif()

find_package(Boost CONFIG REQUIRED COMPONENTS unit_test_framework)
add_executable(consumer consumer_test.cpp)
target_link_libraries(consumer PRIVATE rloracle::rloracle Boost::unit_test_framework)
