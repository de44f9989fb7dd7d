find_package(GTest REQUIRED)
include(GoogleTest)

# Test programs lie in tests/bin of the build tree and find their data from there, so the tree can be moved.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# tenon_add_test(<name> [UNOPTIMIZED] SOURCES <file>... [LIBRARIES <target>...] [DEPENDS <target>...])
#
# Makes a GoogleTest program with one ctest entry for each case, labelled <name>. Those of DEPENDS that exist are built
# with it. UNOPTIMIZED halves the build time of a program that computes little itself.
function(tenon_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg UNOPTIMIZED "" "SOURCES;LIBRARIES;DEPENDS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  if(arg_UNOPTIMIZED)
    target_compile_options(${name} PRIVATE -O0)
  endif()
  foreach(target IN LISTS arg_DEPENDS)
    if(TARGET ${target})
      add_dependencies(${name} ${target})
    endif()
  endforeach()
  gtest_discover_tests(${name} NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300 LABELS ${name})
endfunction()

# tenon_add_test_data(<folder> <file>...)
#
# Copies files to where tenon::test::data_path("<folder>/<file name>") finds them.
function(tenon_add_test_data folder)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${PROJECT_BINARY_DIR}/tests/data/${folder}/${name} COPYONLY)
  endforeach()
endfunction()

add_subdirectory(support)
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM suites REPLACE /CMakeLists.txt "")
list(REMOVE_ITEM suites support)
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
endforeach()
