freshet_module(freshet_protocol
  SOURCES
    message.c motion.c schema.c schema_wire.c transfer.c
    values/conform.c values/json_read.c values/json_write.c values/pack.c values/text.c
    values/value.c
    security/cipher.c security/certificate.c security/tls.c security/trust.c
    sync/ack.c sync/fields.c sync/packet.c sync/records.c
    transport/filter.c transport/handshake.c transport/peer.c transport/service.c
    transport/stream.c transport/transport.c
  USES freshet_support PkgConfig::ENET PkgConfig::MSGPACK PkgConfig::JANSSON PkgConfig::UTF8PROC
       PkgConfig::OPENSSL)
target_include_directories(freshet_protocol PUBLIC include)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(freshet_protocol PRIVATE transport/batch.c transport/enet_hooks.c)
  # The overrides go into each program, and into no library.
  add_library(freshet_enet_overrides OBJECT transport/enet_overrides.c)
  freshet_compile(freshet_enet_overrides)
  target_include_directories(freshet_enet_overrides PRIVATE ${PROJECT_SOURCE_DIR} include)
  target_link_libraries(freshet_enet_overrides PRIVATE PkgConfig::ENET)
  target_sources(freshet_protocol INTERFACE
    $<${FRESHET_IS_EXECUTABLE}:$<TARGET_OBJECTS:freshet_enet_overrides>>)
endif()
