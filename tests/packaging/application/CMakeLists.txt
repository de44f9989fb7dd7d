# A project outside Tenon. It takes an installed Tenon, or with TENON_GIT_URL builds its own.
cmake_minimum_required(VERSION 4.4)
project(Application LANGUAGES CXX)

if(TENON_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Tenon GIT_REPOSITORY ${TENON_GIT_URL} GIT_TAG ${TENON_GIT_TAG})
  FetchContent_MakeAvailable(Tenon)
else()
  find_package(Tenon REQUIRED)
endif()

add_executable(application main.cpp)
target_link_libraries(application PRIVATE Tenon::tenon)
