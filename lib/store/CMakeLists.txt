weft_module(USES base fabric partition PRIVATE SQLite::SQLite3)
