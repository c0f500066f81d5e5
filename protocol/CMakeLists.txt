file(GLOB sources CONFIGURE_DEPENDS *.c security/*.c sync/*.c transport/*.c values/*.c)
freshet_module(freshet_protocol
  SOURCES
    ${sources}
    transport/enet/channels.c transport/enet/filter.c transport/enet/host.c transport/enet/service.c
    transport/enet/packets.c transport/enet/peer_table.c
  USES freshet_support PkgConfig::ENET PkgConfig::MSGPACK PkgConfig::JANSSON PkgConfig::UTF8PROC
       PkgConfig::OPENSSL)
target_include_directories(freshet_protocol PUBLIC include)
set_source_files_properties(security/tls.c PROPERTIES
  COMPILE_DEFINITIONS FRESHET_STANDALONE=$<BOOL:${FRESHET_STANDALONE}>)

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT FRESHET_STANDALONE)
  target_sources(freshet_protocol PRIVATE
    transport/enet/bundle.c transport/enet/hooks.c transport/enet/pool.c)
  # The overrides go into each program, and into no library.
  add_library(freshet_enet_overrides OBJECT transport/enet/overrides.c)
  freshet_compile(freshet_enet_overrides)
  target_include_directories(freshet_enet_overrides PRIVATE ${PROJECT_SOURCE_DIR} include)
  target_link_libraries(freshet_enet_overrides PRIVATE PkgConfig::ENET)
  target_sources(freshet_protocol INTERFACE
    $<${FRESHET_IS_EXECUTABLE}:$<TARGET_OBJECTS:freshet_enet_overrides>>)
endif()
