file(GLOB sources CONFIGURE_DEPENDS
  admin/*.c api/*.c cluster/*.c host/*.c replication/*.c store/*.c world/*.c)
freshet_module(freshet_server_core
  SOURCES ${sources}
  USES freshet_protocol freshet_admin_http PkgConfig::SQLITE PkgConfig::JWT PkgConfig::NATS PkgConfig::JANSSON)
target_include_directories(freshet_server_core PUBLIC include)

add_subdirectory(games)
