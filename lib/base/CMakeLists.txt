find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(tl-expected REQUIRED)
weft_module(PUBLIC fmt::fmt tl::expected PRIVATE spdlog::spdlog)
