weft_module(USES base wire mad fabric config partition topology history archive policy election links sm sa cc health api)
target_compile_definitions(weft_admin PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
