# Each source in targets/ is one fuzz target. Any compiler builds them all into the test that replays inputs/.
file(GLOB targets CONFIGURE_DEPENDS targets/*.cpp)
set(whole_manager weft::manager weft::sim weft_test_support PkgConfig::ZSTD)

weft_test(fuzz fuzz ${whole_manager})
target_sources(fuzz_test PRIVATE ${targets})

# Where the libraries report their coverage, each is also a program of libFuzzer's.
if(NOT WEFT_SANITIZE MATCHES fuzzer-no-link)
  return()
endif()

function(weft_fuzzer name)
  add_executable(fuzz_${name} targets/${name}.cpp engine/entry.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE WEFT_FUZZ_TARGET=${name}_target)
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN} -fsanitize=fuzzer)
endfunction()

add_library(fuzz_subnet STATIC subnet.cpp)
target_link_libraries(fuzz_subnet PUBLIC ${whole_manager})

weft_fuzzer(api fuzz_subnet)
weft_fuzzer(history weft::admin weft_test_support PkgConfig::ZSTD)
weft_fuzzer(host_list weft::config)
weft_fuzzer(mad fuzz_subnet)
weft_fuzzer(policy weft::config)
weft_fuzzer(replication fuzz_subnet)
weft_fuzzer(topology weft::sim)
