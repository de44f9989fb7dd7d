include(StaticLlvm.cmake)
find_library(TENON_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(TENON_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_file(TENON_LIBCLC nvptx64--nvidiacl.bc PATH_SUFFIXES lib/clc share/clc REQUIRED)
include(Embed.cmake)
# LLVM 19 includes <ciso646>, which GCC warns of even in a system header.
add_compile_options(-Wno-cpp)

file(GLOB sources CONFIGURE_DEPENDS frontend/*.cpp)
add_library(tenon_frontend OBJECT ${sources})
target_include_directories(tenon_frontend PUBLIC .)
target_include_directories(tenon_frontend SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(tenon_frontend PUBLIC tenon_protocol)

file(GLOB sources CONFIGURE_DEPENDS *.cpp common/*.cpp host/*.cpp ptx/*.cpp vectorizer/*.cpp)
add_executable(tenon-compiler ${sources})
tenon_unity_by_folder(tenon-compiler)
target_link_libraries(tenon-compiler PRIVATE tenon_frontend tenon_llvm)
# Its time is spent inside LLVM, so optimizing it further would only slow the build.
target_compile_options(tenon_frontend PUBLIC $<$<CONFIG:Release>:-O1>)
set_target_properties(tenon-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tenon)
install(TARGETS tenon-compiler RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR}/tenon COMPONENT compiler)

add_executable(tenon-pack-builtins builtins/pack.cpp)
target_include_directories(tenon-pack-builtins SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(tenon-pack-builtins PRIVATE LLVM)
set_target_properties(tenon-pack-builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(builtins ${CMAKE_CURRENT_BINARY_DIR}/builtins)
add_custom_command(
  OUTPUT ${builtins}.bc
  COMMAND ${TENON_CLANG} --target=nvptx64-nvidia-nvcl -nogpulib -cl-std=CL1.2 -Xclang -cl-ext=+cl_khr_fp16 -O1
          -fno-inline -fno-strict-aliasing -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt -Wall -Werror
          -Wno-bitwise-instead-of-logical -cl-no-stdinc -include opencl-c.h
          -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/builtins/library.cl
          -o ${builtins}.bc -MD -MF ${builtins}.d
  DEPFILE ${builtins}.d
  DEPENDS builtins/library.cl)
add_custom_command(
  OUTPUT ${builtins}.shards
  COMMAND tenon-pack-builtins ${TENON_LIBCLC} ${builtins}.bc ${builtins}.shards
  DEPENDS tenon-pack-builtins ${builtins}.bc ${TENON_LIBCLC})
tenon_embed(tenon-compiler embedded_libraries builtins ${builtins}.shards)
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cuda/include cuda/include/*)
foreach(name IN LISTS names)
  list(APPEND cuda_headers ${name} ${CMAKE_CURRENT_SOURCE_DIR}/cuda/include/${name})
endforeach()
tenon_embed(tenon_frontend embedded_headers ${cuda_headers}
  opencl-c-base.h ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/opencl-c-base.h)

add_executable(tenon-precompile precompile/main.cpp)
target_link_libraries(tenon-precompile PRIVATE tenon_frontend ${TENON_CLANG_LIBRARY} LLVM)
# It clears a private list of Clang's.
target_compile_options(tenon-precompile PRIVATE -fno-access-control)
set_target_properties(tenon-precompile PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(header IN ITEMS tenon_cuda tenon_cuda/fp16 tenon_cuda/bf16)
  cmake_path(GET header FILENAME name)
  add_custom_command(OUTPUT ${name}.pch COMMAND tenon-precompile ${header}.h ${name}.pch DEPENDS tenon-precompile)
  list(APPEND preludes ${name}.pch ${CMAKE_CURRENT_BINARY_DIR}/${name}.pch)
endforeach()
tenon_embed(tenon-compiler embedded_preludes ${preludes})
