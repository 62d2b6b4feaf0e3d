file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft_oracle STATIC ${sources})
target_link_libraries(weft_oracle PUBLIC weft::manager weft_test_support)
