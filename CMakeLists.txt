cmake_minimum_required(VERSION 3.25)
project(Tenon VERSION 0.1.0 DESCRIPTION "A compute runtime with backend plugins" LANGUAGES C CXX)

option(TENON_BUILD_TESTS "Build the tests, benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})
option(TENON_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

include(GNUInstallDirs)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TENON_WARNINGS_AS_ERRORS})
# Designated initializers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)

# The build tree has the installed layout, so one set of relative paths serves both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# The presets compile a target's sources as one, since parsing headers would otherwise be most of a build and of
# clang-tidy. This gives a large target one unit for each folder.
function(tenon_unity_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

find_package(Threads REQUIRED)
if(TENON_BUILD_TESTS)
  enable_testing()
endif()

add_subdirectory(sdk)
add_subdirectory(core)
add_subdirectory(config)
add_subdirectory(plugins/compiler)
add_subdirectory(plugins/cpu)
add_subdirectory(plugins/cuda)
add_subdirectory(plugins/opencl)
if(TENON_BUILD_TESTS)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
