find_package(nlohmann_json REQUIRED)
# Only headers of sm are used, so this module builds without its library.
if(NOT TARGET weft::sm)
  add_library(weft::sm INTERFACE IMPORTED GLOBAL)
endif()
weft_module(USES base wire fabric history sm PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(weft_admin PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
