weft_module(USES base history policy PRIVATE nlohmann_json::nlohmann_json)
