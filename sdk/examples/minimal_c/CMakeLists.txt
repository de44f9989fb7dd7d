cmake_minimum_required(VERSION 4.4)
project(minimal VERSION 1.0.0 LANGUAGES C)
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_EXTENSIONS OFF)

find_package(TenonSDK REQUIRED)
enable_testing()
tenon_add_plugin(minimal MANIFEST manifest.yaml SOURCES minimal.c CONFORMANCE --kernel ${PROJECT_SOURCE_DIR}/add.txt)
