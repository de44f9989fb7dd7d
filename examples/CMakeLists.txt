file(GLOB sources CONFIGURE_DEPENDS [0-9][0-9]_*.cpp)
add_custom_target(examples)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE Tenon::tenon)
  set_target_properties(example_${name} PROPERTIES
    OUTPUT_NAME ${name}
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(examples example_${name})
endforeach()

add_custom_target(demo example_01_every_device USES_TERMINAL)

# Programs load the plugins at run time, so nothing else would build them.
foreach(plugin IN ITEMS tenon_plugin_cpu tenon_plugin_cuda tenon_plugin_opencl)
  if(TARGET ${plugin})
    add_dependencies(demo ${plugin})
    add_dependencies(examples ${plugin})
  endif()
endforeach()

if(NOT WIN32)
  add_subdirectory(mpi)
endif()
