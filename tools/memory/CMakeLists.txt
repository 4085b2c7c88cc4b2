add_library(rloracle_huge_pages OBJECT heap.cpp)
add_library(rloracle_heap OBJECT heap.cpp)
target_compile_definitions(rloracle_heap PRIVATE RLORACLE_OWNS_HEAP)
