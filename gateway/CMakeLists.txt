pkg_check_modules(LWS REQUIRED IMPORTED_TARGET libwebsockets>=4.1)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)

# Everything that needs no socket of its own.
freshet_module(freshet_gateway_core
  SOURCES
    browser.c site.c
    classic/classic.c classic/request.c classic/view.c
    v1/downlink.c v1/sync_queue.c v1/uplink.c v1/v1.c
  USES freshet_client_core)

freshet_program(freshet-gateway
  SOURCES main.c gateway.c net/http.c net/listener.c net/web_server.c
  USES freshet_gateway_core PkgConfig::LWS PkgConfig::UV)

# The program looks for its page in ../share/freshet/web, in the build tree as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/freshet)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/web ${PROJECT_BINARY_DIR}/share/freshet/web SYMBOLIC)
