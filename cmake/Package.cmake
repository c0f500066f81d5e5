# `cpack` makes one Debian package of everything that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Freshet contributors")
set(CPACK_PACKAGE_DESCRIPTION
  "The server, the WebSocket gateway and the clients, with the libraries and
headers for writing a game of your own.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm postrm triggers)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/packaging/deb/)

# These are loaded at run time, so dpkg-shlibdeps cannot see them.
set(loaded "")
if(FRESHET_GATEWAY)
  list(APPEND loaded libwebsockets-evlib-uv)
endif()
if(FRESHET_WINDOW)
  list(APPEND loaded fonts-dejavu-core)
endif()
list(JOIN loaded ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "chromium, nats-server, nodejs, gnuplot-nox")

include(CPack)
