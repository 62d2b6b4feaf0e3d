find_package(yaml-cpp REQUIRED)
weft_module(USES base wire PRIVATE yaml-cpp)
