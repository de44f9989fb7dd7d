find_package(GTest)
if(NOT GTest_FOUND)
  message(STATUS "tenon-conformance is left out: GoogleTest was not found")
  return()
endif()
find_package(Boost REQUIRED CONFIG)
find_package(CLI11 REQUIRED)

add_executable(tenon_conformance device_promises.cpp extension_promises.cpp kernel_promises.cpp kernels.cpp main.cpp
                                 memory_promises.cpp promise.cpp queue_promises.cpp subject.cpp)
add_executable(Tenon::conformance ALIAS tenon_conformance)
target_link_libraries(tenon_conformance PRIVATE Tenon::tenon Tenon::sdk Boost::headers CLI11::CLI11 GTest::gtest
                                                ${CMAKE_DL_LIBS})
# Optimizing tests that only wait for a plugin would triple their build time.
target_compile_options(tenon_conformance PRIVATE -O0)
set_target_properties(tenon_conformance PROPERTIES OUTPUT_NAME tenon-conformance EXPORT_NAME conformance)
tenon_make_command(tenon_conformance)
install(TARGETS tenon_conformance EXPORT TenonSDKTargets COMPONENT sdk)
