option(FRESHET_WEBTRANSPORT "Give the gateway WebTransport, if ngtcp2 is there" ON)

pkg_check_modules(LWS REQUIRED IMPORTED_TARGET libwebsockets>=4.1)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(SSL REQUIRED IMPORTED_TARGET libssl>=3 libcrypto)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

# Everything that needs no socket of its own.
freshet_module(freshet_gateway_core
  SOURCES
    browser/browser.c browser/close_frame.c browser/handover.c browser/places.c
    browser/shared_schema.c
    classic/classic.c classic/request.c classic/view.c
    freshet/conversation.c freshet/downlink.c freshet/sync_queue.c freshet/uplink.c freshet/v1.c
    freshet/v2.c
    routing/look_ups.c routing/router.c routing/servers.c
    rules/list.c rules/origins.c rules/proxies.c rules/quotas.c rules/refusal.c
    site/gzip_cache.c site/media_types.c site/request.c site/secrets.c site/site.c
  USES freshet_client_core PkgConfig::ZLIB)

freshet_program(freshet-gateway
  SOURCES
    admin.c gateway.c main.c settings.c
    net/acceptor.c net/http_server.c net/listener.c net/pages.c net/tls.c
    net/tunnel.c net/websocket_server.c
  USES freshet_gateway_core freshet_admin_http PkgConfig::LWS PkgConfig::MICROHTTPD
       PkgConfig::SSL PkgConfig::UV)

if(FRESHET_WEBTRANSPORT)
  pkg_check_modules(QUIC IMPORTED_TARGET libngtcp2>=0.12 libngtcp2_crypto_gnutls libnghttp3 gnutls)
  if(NOT QUIC_FOUND)
    message(WARNING "The gateway gets no WebTransport: that needs ngtcp2 for GnuTLS, and nghttp3")
  endif()
endif()
if(FRESHET_WEBTRANSPORT AND QUIC_FOUND)
  freshet_module(freshet_quic
    SOURCES
      quic/connection.c quic/credentials.c quic/endpoint.c quic/http3.c quic/liveness.c
      quic/receiving.c quic/send_stream.c quic/sending.c quic/udp_socket.c
    USES freshet_gateway_core PkgConfig::QUIC PkgConfig::SSL)
  # The C libraries hide in6_pktinfo otherwise.
  set_source_files_properties(quic/udp_socket.c PROPERTIES
    COMPILE_DEFINITIONS "_GNU_SOURCE;__APPLE_USE_RFC_3542")
  target_sources(freshet-gateway PRIVATE net/webtransport_server.c)
  target_link_libraries(freshet-gateway PRIVATE freshet_quic)
elseif(FRESHET_TESTS OR FRESHET_FUZZ)
  message(FATAL_ERROR "The tests need the gateway with WebTransport")
else()
  target_sources(freshet-gateway PRIVATE net/no_webtransport.c)
endif()

# The program looks for its page in ../share/freshet/web, in the build tree as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/freshet)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/web ${PROJECT_BINARY_DIR}/share/freshet/web SYMBOLIC)
