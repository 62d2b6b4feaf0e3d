weft_module(USES base wire mad fabric config lids partition store policy
            PRIVATE nlohmann_json::nlohmann_json PkgConfig::ZSTD)
