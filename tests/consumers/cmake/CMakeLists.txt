cmake_minimum_required(VERSION 3.16)
project(consumer C)

find_package(clshim 1.0 REQUIRED)
add_executable(image_kernel image_kernel.c)
target_link_libraries(image_kernel PRIVATE clshim::clshim)
add_executable(with_static image_kernel.c)
target_link_libraries(with_static PRIVATE clshim::static)
