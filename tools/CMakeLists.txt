add_subdirectory(weftctl)
add_subdirectory(weft-sim)
add_subdirectory(weft-reference)
