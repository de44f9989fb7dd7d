cmake_minimum_required(VERSION 4.4)
project(acme VERSION 1.0.0 DESCRIPTION "A backend for Tenon" LANGUAGES CXX)

find_package(TenonSDK REQUIRED)
enable_testing()

# The project's name becomes the backend's: `tenon run --device acme`.
tenon_add_plugin(${PROJECT_NAME}
  MANIFEST manifest.yaml
  SOURCES backend.cpp
  CONFORMANCE
  PACKAGE_CONTACT "Your name <you@example.com>")
