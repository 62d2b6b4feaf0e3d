find_package(nlohmann_json REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
weft_module(USES base wire mad fabric config lids partition store policy
            PRIVATE nlohmann_json::nlohmann_json PkgConfig::ZSTD)
