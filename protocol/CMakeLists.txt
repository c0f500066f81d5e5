freshet_module(freshet_protocol
  SOURCES
    message.c motion.c schema.c schema_wire.c
    values/conform.c values/json_read.c values/json_write.c values/pack.c values/text.c
    values/value.c
    sync/ack.c sync/fields.c sync/packet.c sync/records.c
    transport/filter.c transport/handshake.c transport/peer.c transport/stream.c
    transport/transport.c
  USES freshet_support PkgConfig::ENET PkgConfig::MSGPACK PkgConfig::JANSSON PkgConfig::UTF8PROC)
target_include_directories(freshet_protocol PUBLIC include)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(freshet_protocol PRIVATE transport/enet_hooks.c)
  target_compile_definitions(freshet_protocol PRIVATE FRESHET_ENET_HOOKS)
endif()
