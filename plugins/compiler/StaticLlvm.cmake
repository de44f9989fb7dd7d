# Defines the target tenon_llvm: Clang, LLD and LLVM, linked into the worker.
#
# Loading and relocating their shared libraries would take longer than compiling a small kernel. For the same reason the
# worker is not position-independent.
find_package(LLVM 19.1 CONFIG REQUIRED HINTS /usr/lib/llvm-19)
find_package(ZLIB REQUIRED)
find_library(TENON_ZSTD_LIBRARY zstd REQUIRED)

add_library(tenon_llvm INTERFACE)
target_include_directories(tenon_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
foreach(name IN ITEMS lldELF lldCommon clangAPINotes clangAST clangASTMatchers clangAnalysis clangBasic clangCodeGen
                      clangDriver clangEdit clangFrontend clangLex clangParse clangSema clangSerialization clangSupport)
  find_library(TENON_${name}_LIBRARY lib${name}.a HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
  target_link_libraries(tenon_llvm INTERFACE ${TENON_${name}_LIBRARY})
endforeach()

# LLD's link-time optimizer, which never runs, would bring in every code generator and Polly.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libLLVM*.a)
set(unused_symbols _Z18getPollyPluginInfov)
foreach(target IN LISTS LLVM_TARGETS_TO_BUILD)
  if(NOT target MATCHES "^(NVPTX|${LLVM_NATIVE_ARCH})$")
    list(FILTER archives EXCLUDE REGEX "libLLVM${target}[A-Z]")
    foreach(part IN ITEMS Target TargetInfo TargetMC AsmParser AsmPrinter)
      list(APPEND unused_symbols LLVMInitialize${target}${part})
    endforeach()
  endif()
endforeach()
list(TRANSFORM unused_symbols REPLACE "(.+)" "LINKER:--defsym=\\1=tenon_do_nothing")

set(initializer_check _ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE)
target_compile_definitions(tenon_llvm INTERFACE TENON_INITIALIZER_CHECK="${initializer_check}")

target_link_libraries(tenon_llvm INTERFACE ${archives} ZLIB::ZLIB ${TENON_ZSTD_LIBRARY})
target_link_options(tenon_llvm INTERFACE -B${LLVM_TOOLS_BINARY_DIR} -fuse-ld=lld -no-pie LINKER:--gc-sections
                    $<$<CONFIG:Release>:LINKER:--strip-debug> ${unused_symbols} LINKER:--wrap=${initializer_check})
