add_library(rloracle_heap OBJECT heap.cpp)
