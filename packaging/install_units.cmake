# Runs when Weft is installed, since `cmake --install --prefix` may move the programs that the units name.

function(install_unit name folder on_port instance_flags)
  foreach(place IN ITEMS bindir sbindir docdir unitdir)
    cmake_path(ABSOLUTE_PATH weft_${place} BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE ${place})
  endforeach()
  message(STATUS "Installing: $ENV{DESTDIR}${unitdir}/${name}")
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../systemd/weft.service.in $ENV{DESTDIR}${unitdir}/${name}
                 @ONLY NO_SOURCE_PERMISSIONS)
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} ${unitdir}/${name} PARENT_SCOPE)
endfunction()

install_unit(weft.service weft "" "")
install_unit(weft@.service weft-%i " on %I"
  "--set port.device=%I --config-dir /etc/weft/%i --state-dir /var/lib/weft-%i --socket \${WEFT_SOCKET} ")
