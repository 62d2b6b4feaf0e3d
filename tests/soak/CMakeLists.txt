# Unlike the other tests these are optimised, since what they find grows with how much they can run.
file(GLOB sources CONFIGURE_DEPENDS rig/*.cpp)
add_library(weft_soak_rig STATIC ${sources})
target_link_libraries(weft_soak_rig PUBLIC weft::manager weft::sim weft_oracle
                                    PRIVATE spdlog::spdlog SQLite::SQLite3)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft_soak ${sources})
set_target_properties(weft_soak PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(weft_soak PRIVATE weft_soak_rig)

weft_test(simulation scenario weft_soak_rig)

if(WEFT_SANITIZE)
  set(seeds_in_a_batch 10)
else()
  set(seeds_in_a_batch 250)
  weft_test(soak endurance weft_soak_rig)
endif()
foreach(batch RANGE 3)
  math(EXPR first "1 + ${batch} * ${seeds_in_a_batch}")
  add_test(NAME Soak.SeedsFrom${first} COMMAND weft_soak ${first} ${seeds_in_a_batch})
  set_tests_properties(Soak.SeedsFrom${first} PROPERTIES LABELS soak TIMEOUT 600)
endforeach()
