add_library(rloracle_huge_pages OBJECT huge_pages.cpp)
