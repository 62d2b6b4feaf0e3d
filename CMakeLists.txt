cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.2.0 DESCRIPTION "InfiniBand subnet manager and performance manager" LANGUAGES CXX)

option(WEFT_TESTS "Build the tests and benchmarks" ON)
option(WEFT_WERROR "Treat warnings as errors" OFF)
set(WEFT_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

include(GNUInstallDirs)
include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/modules.cmake)

# A module may use only the rows above its own.
weft_module_rows(
  "base"
  "wire"
  "mad fabric config local"
  "lids routing partition multicast rdma topology tls"
  "history store probe policy election links"
  "archive state api"
  "migration sm sa pm cc health"
  "admin"
  "ufm"
  "manager"
  "sim")

add_subdirectory(daemon)
add_subdirectory(tools)
add_subdirectory(packaging)

if(WEFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
