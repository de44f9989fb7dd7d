find_path(OpenCL_INCLUDE_DIR CL/cl_ext.h)
if(NOT OpenCL_INCLUDE_DIR)
  message(STATUS "The opencl plugin is left out: CL/cl_ext.h was not found (install opencl-headers)")
  return()
endif()
find_package(Boost REQUIRED CONFIG)

tenon_add_plugin(opencl MANIFEST opencl.yaml
  SOURCES compiler.cpp context.cpp device.cpp driver.cpp engine.cpp include_folders.cpp plugin.cpp queue.cpp signatures.cpp
          turns.cpp)
target_include_directories(tenon_plugin_opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIR})
target_link_libraries(tenon_plugin_opencl PRIVATE Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
