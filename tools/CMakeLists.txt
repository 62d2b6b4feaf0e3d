add_subdirectory(weftctl)
add_subdirectory(weft-sim)
