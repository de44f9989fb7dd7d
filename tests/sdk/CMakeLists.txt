if(NOT TARGET tenon_conformance)
  return()
endif()
set(CMAKE_C_EXTENSIONS OFF)
set(sdk ${PROJECT_SOURCE_DIR}/sdk)
set(coprocessor ${sdk}/examples/coprocessor)
set(in_data UNINSTALLED_IN ${PROJECT_BINARY_DIR}/tests/data/plugins)

tenon_add_test_data(sdk ${coprocessor}/add.stack ${sdk}/examples/minimal_c/add.txt)
tenon_add_plugin(template MANIFEST ${sdk}/template/manifest.yaml SOURCES ${sdk}/template/backend.cpp ${in_data})
tenon_add_plugin(coprocessor MANIFEST ${coprocessor}/manifest.yaml SOURCES ${coprocessor}/backend.cpp ${in_data})
tenon_add_plugin(minimal MANIFEST ${sdk}/examples/minimal_c/manifest.yaml SOURCES ${sdk}/examples/minimal_c/minimal.c ${in_data})

file(READ altered_plugin.c source)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS altered_plugin.c)
string(REGEX MATCHALL "is\\(\"[a-z_]+" alterations "${source}")
list(TRANSFORM alterations REPLACE ".*\"" "")
list(REMOVE_DUPLICATES alterations)
foreach(name IN LISTS alterations)
  tenon_add_plugin(${name} MANIFEST ${coprocessor}/manifest.yaml SOURCES altered_plugin.c ${in_data})
  target_compile_definitions(tenon_plugin_${name} PRIVATE _GNU_SOURCE ALTERATION="${name}")
endforeach()

set(plugins ${alterations} template coprocessor minimal cpu cuda opencl)
list(TRANSFORM plugins PREPEND tenon_plugin_)
tenon_add_test(sdk_tests UNOPTIMIZED
  SOURCES conformance_test.cpp host_test.cpp
  LIBRARIES tenon_test_support Tenon::sdk
  DEPENDS tenon_conformance ${plugins})
target_include_directories(sdk_tests PRIVATE ${sdk}/examples)

add_test(NAME Sdk.LayoutsArePinned COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-layouts.sh)
add_test(NAME Sdk.BuildsAndPackagesOutsideTheTree COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build-outside.sh ${PROJECT_BINARY_DIR})
set_tests_properties(Sdk.LayoutsArePinned Sdk.BuildsAndPackagesOutsideTheTree PROPERTIES LABELS toolchain TIMEOUT 300)
