cmake_minimum_required(VERSION 3.16)
project(consumer C)

find_package(OpenCL 1.2 REQUIRED)
add_executable(image_kernel image_kernel.c)
target_link_libraries(image_kernel PRIVATE OpenCL::OpenCL)
