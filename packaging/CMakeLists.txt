# What `make install` and `make deb` put in place.

add_executable(describe EXCLUDE_FROM_ALL describe.c)
target_link_libraries(describe PRIVATE core)
add_custom_command(
  OUTPUT crossdock.1 crossdock.bash
  COMMAND describe man > crossdock.1
  COMMAND describe bash > crossdock.bash
  DEPENDS describe
  COMMENT "Writing the manual page and the completion")
add_custom_target(installable DEPENDS crossdock crossdock.1 crossdock.bash)

include(GNUInstallDirs)
set(made ${CMAKE_CURRENT_BINARY_DIR})

install(TARGETS crossdock COMPONENT program)
install(FILES ${made}/crossdock.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES ${made}/crossdock.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME crossdock
        COMPONENT program)
install(FILES ../README.md ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(DIRECTORY ../docs ../examples DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)

# Only the package has these, since they need its account.
install(FILES crossdock.service crossdock-backup.service crossdock-backup.timer
        DESTINATION /lib/systemd/system COMPONENT service)
install(FILES crossdock.yaml DESTINATION /etc/crossdock COMPONENT service)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Crossdock project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "freight integration hub")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It takes the files and messages that freight partners send, checks them,
keeps them, converts them and delivers them.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, fonts-dejavu-core, tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-noto-core, fonts-noto-cjk")
foreach(name conffiles postinst prerm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/${name})
endforeach()
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
