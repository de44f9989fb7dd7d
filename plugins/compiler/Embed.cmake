# tenon_embed(<target> <function> <name> <file> [<name> <file>]...)
#
# Defines one of the functions in common/embedded.hpp. The assembler reads the files, so their size costs no time.
function(tenon_embed target function)
  set(pairs ${ARGN})
  set(index 0)
  while(pairs)
    list(POP_FRONT pairs name file)
    set(symbol ${function}_${index})
    math(EXPR index "${index} + 1")
    string(APPEND blobs
      "asm(R\"(.pushsection .rodata; .balign 16; ${symbol}: .incbin \"${file}\"; ${symbol}_end: .byte 0; .popsection)\");\n"
      "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "    {\"${name}\", {${symbol}, ${symbol}_end}},\n")
    list(APPEND files ${file})
  endwhile()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "common/embedded.hpp"
@blobs@
std::span<const tenon::compiler::EmbeddedFile> tenon::compiler::@function@() {
  static const EmbeddedFile files[] = {
@entries@  };
  return files;
}
]])
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${files}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
