weft_module(USES base wire fabric config partition topology policy sm health api admin PRIVATE PkgConfig::SODIUM)
target_compile_definitions(weft_ufm PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
