# One program, weft_bench, from every source in this folder.
find_package(benchmark 1.7 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft_bench ${sources})
set_target_properties(weft_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(weft_bench
  PRIVATE weft::manager weft::sim weft::admin weft::archive weft::pm weft::sa weft::history weft::routing weft::multicast weft::partition
          weft_test_support benchmark::benchmark_main)
