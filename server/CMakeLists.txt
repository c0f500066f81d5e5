pkg_check_modules(JOSE REQUIRED IMPORTED_TARGET jose>=11)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc icu-i18n)

file(GLOB sources CONFIGURE_DEPENDS
  app/*.c app/admin/*.c api/*.c cluster/*.c sessions/*.c accounts/*.c replication/*.c game/*.c
  store/*.c store/nats/*.c store/sqlite/*.c world/*.c)
freshet_module(freshet_server_core
  SOURCES ${sources}
  USES freshet_protocol freshet_admin_http PkgConfig::SQLITE PkgConfig::NATS PkgConfig::JANSSON
    PkgConfig::JOSE PkgConfig::ICU)
target_include_directories(freshet_server_core PUBLIC include)

add_subdirectory(games)
