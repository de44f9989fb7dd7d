# Answers find_package in a cross-build from Debian, which has none of these libraries for Windows. yaml-cpp and
# GoogleTest are compiled from source, and the rest serve as headers alone.
set(TENON_YAML_CPP_SOURCE ${PROJECT_SOURCE_DIR}/build/yaml-cpp CACHE PATH "yaml-cpp's source")
set(TENON_GTEST_SOURCE /usr/src/googletest/googletest CACHE PATH "GoogleTest's source")

# /usr/include itself would bring in the C library of Linux.
set(headers ${PROJECT_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${headers})
foreach(name IN ITEMS boost CL CLI fmt nlohmann spdlog xxhash.h)
  file(CREATE_LINK /usr/include/${name} ${headers}/${name} SYMBOLIC)
endforeach()
add_library(host_headers INTERFACE IMPORTED)
target_include_directories(host_headers INTERFACE ${headers})
target_compile_definitions(host_headers INTERFACE FMT_HEADER_ONLY SPDLOG_FMT_EXTERNAL XXH_INLINE_ALL)
foreach(name IN ITEMS Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog)
  add_library(${name} ALIAS host_headers)
endforeach()
set(OpenCL_INCLUDE_DIR ${headers})
set(XXHASH_INCLUDE_DIR ${headers})
set(XXHASH_LIBRARY host_headers)

file(GLOB sources ${TENON_YAML_CPP_SOURCE}/src/*.cpp)
if(NOT sources)
  message(FATAL_ERROR "yaml-cpp's source is not in ${TENON_YAML_CPP_SOURCE}; ./dev windows fetches it")
endif()
add_library(yaml-cpp STATIC ${sources})
target_include_directories(yaml-cpp SYSTEM PUBLIC ${TENON_YAML_CPP_SOURCE}/include)
target_compile_definitions(yaml-cpp PUBLIC YAML_CPP_STATIC_DEFINE)
# Its source counts on other headers to bring this one.
target_compile_options(yaml-cpp PRIVATE -include cstdint)

add_library(gtest STATIC ${TENON_GTEST_SOURCE}/src/gtest-all.cc)
add_library(GTest::gtest ALIAS gtest)
target_include_directories(gtest SYSTEM PUBLIC ${TENON_GTEST_SOURCE}/include PRIVATE ${TENON_GTEST_SOURCE})

foreach(package IN ITEMS boost cli11 gtest nlohmann_json spdlog yaml-cpp)
  file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}-config.cmake "")
  file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}-config-version.cmake "set(PACKAGE_VERSION_COMPATIBLE TRUE)")
endforeach()

add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj>)
# Here std::print is not in the main library.
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -lstdc++exp")
# GNU's linker and archiver take minutes over the many small sections of C++ objects for Windows. A cross-compiler
# looks for LLD only under a name with its target in front.
set(llvm_tools /usr/lib/llvm-19/bin)
file(WRITE ${PROJECT_BINARY_DIR}/lld.specs "*linker:\n${llvm_tools}/ld.lld\n\n")
add_link_options(-specs=${PROJECT_BINARY_DIR}/lld.specs -fno-use-linker-plugin)
set(CMAKE_AR ${llvm_tools}/llvm-ar)
set(CMAKE_RANLIB ${llvm_tools}/llvm-ranlib)

foreach(runtime IN ITEMS libgcc_s_seh-1.dll libstdc++-6.dll)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${runtime}
                  OUTPUT_VARIABLE file OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH ${file} file)
  install(FILES ${file} DESTINATION bin COMPONENT library)
endforeach()
