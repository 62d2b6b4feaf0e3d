find_package(SQLite3 REQUIRED)
weft_module(USES base fabric partition PRIVATE SQLite::SQLite3)
