# All that is installed beside the programs. Nothing goes into /etc: the packages put the settings there.
set(WEFT_SYSTEM_LIBDIR lib CACHE STRING "Where the folders systemd and udev are")
set(shared ${CMAKE_INSTALL_DATADIR}/weft)

# reference(<template> <destination> [<program whose --help it needs>])
function(reference template destination)
  cmake_path(GET template STEM LAST_ONLY name)
  set(ask_for_help "")
  set(help "")
  if(ARGN)
    set(help ${name}.help)
    set(ask_for_help COMMAND ${ARGN} --help > ${help})
  endif()
  add_custom_command(OUTPUT ${name} ${ask_for_help}
    COMMAND weft-reference ${CMAKE_CURRENT_SOURCE_DIR}/${template} ${name} ${help}
    DEPENDS weft-reference ${template} ${ARGN} VERBATIM)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${destination})
  set(references ${references} ${name} PARENT_SCOPE)
endfunction()

reference(man/weftctl.1.in ${CMAKE_INSTALL_MANDIR}/man1 weftctl)
reference(man/weft-sim.1.in ${CMAKE_INSTALL_MANDIR}/man1 weft-sim)
reference(man/weft.yaml.5.in ${CMAKE_INSTALL_MANDIR}/man5)
reference(man/weft-partitions.5.in ${CMAKE_INSTALL_MANDIR}/man5)
reference(man/weftd.8.in ${CMAKE_INSTALL_MANDIR}/man8 weftd)
reference(completion/weftctl.in ${CMAKE_INSTALL_DATADIR}/bash-completion/completions weftctl)
reference(completion/weftd.in ${CMAKE_INSTALL_DATADIR}/bash-completion/completions weftd)
reference(schemas/weft.schema.json.in ${shared})
reference(schemas/openapi.json.in ${shared})
add_custom_target(references ALL DEPENDS ${references})

set(top ${PROJECT_SOURCE_DIR})
install(FILES schemas/partitions.schema.json ${top}/config/weft.yaml ${top}/config/partitions.yaml
        DESTINATION ${shared})
install(DIRECTORY ${top}/config/prometheus ${top}/config/grafana DESTINATION ${shared})
install(DIRECTORY ${top}/docs/ ${top}/examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(FILES ${top}/systemd/weft.sysusers DESTINATION lib/sysusers.d RENAME weft.conf)
install(FILES ${top}/systemd/70-weft.rules DESTINATION ${WEFT_SYSTEM_LIBDIR}/udev/rules.d)
install(CODE "set(weft_bindir \"${CMAKE_INSTALL_BINDIR}\")
              set(weft_sbindir \"${CMAKE_INSTALL_SBINDIR}\")
              set(weft_docdir \"${CMAKE_INSTALL_DOCDIR}\")
              set(weft_unitdir \"${WEFT_SYSTEM_LIBDIR}/systemd/system\")")
install(SCRIPT install_units.cmake)
