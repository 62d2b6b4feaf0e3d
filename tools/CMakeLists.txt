add_subdirectory(weftctl)
