# The tests run whatever is in this folder, so no copy may outlive its source.
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/tests/data/workloads)
foreach(folder IN ITEMS . held_out)
  file(GLOB kernels CONFIGURE_DEPENDS ${folder}/*.cl ${folder}/*.cu)
  tenon_add_test_data(workloads/${folder} ${kernels})
endforeach()

add_library(tenon_workloads STATIC check.cpp held_out/references.cpp runner.cpp workload.cpp
  references/algebra.cpp references/data.cpp references/finance.cpp references/learning.cpp references/signal.cpp
  references/simulation.cpp)
target_include_directories(tenon_workloads PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tenon_workloads PUBLIC Tenon::tenon PRIVATE tenon_cli_data)

tenon_add_test(workloads_test SOURCES workloads_test.cpp LIBRARIES tenon_workloads tenon_test_support
  DEPENDS tenon-compiler tenon_plugin_cpu tenon_plugin_cuda tenon_plugin_opencl)

add_test(NAME Install.WorksAfterAMove COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/moved_install.sh ${PROJECT_BINARY_DIR})
set_tests_properties(Install.WorksAfterAMove PROPERTIES LABELS toolchain)
