# `./dev package-test` runs the slow ones: clean_root.sh and fetch_content.sh.
add_test(NAME Packages.HoldWhatTheyShould COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/contents.sh ${PROJECT_BINARY_DIR})
set_tests_properties(Packages.HoldWhatTheyShould PROPERTIES TIMEOUT 600 LABELS toolchain)
