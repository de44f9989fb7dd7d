find_package(Boost REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
set(TENON_PIGLIT_ROOT /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/piglit CACHE PATH "Where piglit is installed")

add_executable(tenon-piglit main.cpp run.cpp test_file.cpp values.cpp workers.cpp)
target_include_directories(tenon-piglit PRIVATE ..)
target_compile_definitions(tenon-piglit PRIVATE TENON_PIGLIT_ROOT="${TENON_PIGLIT_ROOT}")
target_link_libraries(tenon-piglit PRIVATE Tenon::tenon Boost::headers CLI11::CLI11)
add_dependencies(tenon-piglit tenon-compiler tenon_plugin_cpu tenon_plugin_cuda tenon_plugin_opencl)

add_test(NAME Piglit.QuickSlice COMMAND tenon-piglit -j 1
  execute/get- execute/global- execute/local- execute/calls execute/program-scope stack atomic_int64_add
  atomic_cmpxchg builtin-int-m builtin-float-fr shuffle-half vloada_half-float-global store-long16 fdiv-modifiers-f32 lo16-generic)
set_tests_properties(Piglit.QuickSlice PROPERTIES TIMEOUT 300 ENVIRONMENT TENON_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
