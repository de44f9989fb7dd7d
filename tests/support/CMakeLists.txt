add_library(tenon_test_support STATIC shell.cpp support.cpp)
target_include_directories(tenon_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tenon_test_support PUBLIC Tenon::tenon GTest::gtest)
