cmake_minimum_required(VERSION 3.18)
project(consumer C)

include(FetchContent)
FetchContent_Declare(clshim GIT_REPOSITORY ${CLSHIM_URL} GIT_TAG ${CLSHIM_TAG} SOURCE_SUBDIR src)
FetchContent_MakeAvailable(clshim)
add_executable(image_kernel image_kernel.c)
target_link_libraries(image_kernel PRIVATE clshim::clshim)
