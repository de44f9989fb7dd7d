cmake_minimum_required(VERSION 4.4)
project(coprocessor VERSION 1.0.0 DESCRIPTION "A simulated coprocessor for Tenon" LANGUAGES CXX)

find_package(TenonSDK 1.0 REQUIRED)
enable_testing()
tenon_add_plugin(coprocessor
  MANIFEST manifest.yaml
  SOURCES backend.cpp
  CONFORMANCE --kernel ${PROJECT_SOURCE_DIR}/add.stack
  PACKAGE_CONTACT "Your name <you@example.com>")
