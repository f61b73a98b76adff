# Gives the kit and libclshim their own, hidden part of the C++ runtime, or names the system's in `cxx_runtime`.
include(CheckCXXSourceCompiles)
include(CMakeDependentOption)

# The host's flags, of every configuration that this build can have.
get_directory_property(host_flags COMPILE_OPTIONS)
list(APPEND host_flags ${CMAKE_CXX_FLAGS})
set(has_ipo ${CMAKE_INTERPROCEDURAL_OPTIMIZATION})
foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER ${configuration} configuration)
  list(APPEND host_flags ${CMAKE_CXX_FLAGS_${configuration}})
  if(CMAKE_INTERPROCEDURAL_OPTIMIZATION_${configuration})
    set(has_ipo ON)
  endif()
endforeach()

set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "c\\+\\+|pthread")
list(REMOVE_DUPLICATES cxx_runtime)
# In the NDK, -lc++ means libc++_shared.so, which an app ships only if it has chosen that runtime.
if(CMAKE_SYSTEM_NAME STREQUAL "Android" AND NOT "c++_shared" STREQUAL "${ANDROID_STL}" AND NOT "c++_shared" STREQUAL "${CMAKE_ANDROID_STL_TYPE}")
  set(cxx_runtime c++_static c++abi)
endif()
set(runtime_flag "") # for linking the helper
if(host_flags MATCHES "-stdlib=libc\\+\\+") # CMake does not look at compile options to find the runtime
  list(TRANSFORM cxx_runtime REPLACE "^std" "")
  set(runtime_flag -stdlib=libc++)
endif()

set(can_embed OFF)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND "stdc++" IN_LIST cxx_runtime AND NOT has_ipo
   AND NOT host_flags MATCHES "-flto|-fsanitize|coverage")
  set(CMAKE_REQUIRED_LINK_OPTIONS -static-libstdc++ -fuse-ld=bfd)
  check_cxx_source_compiles("int main() { throw 1; }" clshim_has_static_runtime)
  set(can_embed ${clshim_has_static_runtime})
endif()
cmake_dependent_option(CLSHIM_PRIVATE_RUNTIME "Embed the C++ runtime, hidden, so that hosts need none" ON can_embed OFF)

if(CLSHIM_PRIVATE_RUNTIME)
  set(runtime_flag -static-libstdc++)
  set(cxx_runtime "")
endif()

# `kit` is an archive of the kit without the runtime.
function(clshim_embed_runtime archive kit)
  add_dependencies(${archive} ${kit})
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS}")
  add_custom_command(TARGET ${archive} POST_BUILD
    COMMAND sh ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed $<TARGET_FILE:${archive}> $<TARGET_FILE:${archive}> $<TARGET_FILE:${kit}>
            ${CMAKE_CXX_COMPILER} ${flags}
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
