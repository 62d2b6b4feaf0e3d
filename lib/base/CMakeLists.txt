weft_module(PUBLIC fmt::fmt tl::expected PRIVATE spdlog::spdlog PkgConfig::SODIUM)
