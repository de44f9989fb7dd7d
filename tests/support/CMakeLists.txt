add_library(tenon_test_support STATIC process.cpp shell.cpp support.cpp)
target_include_directories(tenon_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/sdk)
target_link_libraries(tenon_test_support PUBLIC Tenon::tenon GTest::gtest)
target_compile_definitions(tenon_test_support PUBLIC TENON_TEST_SANITIZED=$<IF:$<BOOL:${TENON_SANITIZE}>,true,false>)
