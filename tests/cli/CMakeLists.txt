if(NOT TARGET tenon_cli)
  return()
endif()

file(GLOB arrays CONFIGURE_DEPENDS fixtures/*.npy)
tenon_add_test_data(npy ${arrays})

add_library(cli_faulty_plugin MODULE faulty_plugin.c)
set_target_properties(cli_faulty_plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/data)

find_package(nlohmann_json REQUIRED)
tenon_add_test(cli_tests UNOPTIMIZED
  SOURCES arguments_test.cpp command_test.cpp examples_test.cpp
  LIBRARIES tenon_cli_data tenon_test_support nlohmann_json::nlohmann_json
  DEPENDS tenon_cli examples cli_faulty_plugin)

# A privileged process finds no library through $ORIGIN.
add_executable(tenon-with-fixed-paths $<TARGET_OBJECTS:tenon_cli>)
target_link_libraries(tenon-with-fixed-paths PRIVATE tenon_cli_data)
set_target_properties(tenon-with-fixed-paths PROPERTIES BUILD_RPATH_USE_ORIGIN OFF LINKER_LANGUAGE CXX)
foreach(case IN ITEMS TheCacheMayLieOnAnyMount AMountThatShowsAnotherProcessorIsAMiss
                      AnotherCompilerIsAMissAndABrokenOneAnError APrivilegedProcessIgnoresTheVariables)
  add_test(NAME Surroundings.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/surroundings.sh ${PROJECT_BINARY_DIR} ${case})
  set_tests_properties(Surroundings.${case} PROPERTIES TIMEOUT 120 LABELS toolchain SKIP_RETURN_CODE 77)
endforeach()
