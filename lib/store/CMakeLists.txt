find_package(SQLite3 REQUIRED)
weft_module(USES base fabric PRIVATE SQLite::SQLite3)
