pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(JOSE REQUIRED IMPORTED_TARGET jose>=11)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc icu-i18n)

file(GLOB sources CONFIGURE_DEPENDS
  app/*.c api/*.c matches/*.c requests/*.c sessions/*.c accounts/*.c replication/*.c game/*.c
  store/*.c store/sqlite/*.c world/*.c)
freshet_module(freshet_server_core
  SOURCES ${sources}
  USES freshet_protocol freshet_admin_http PkgConfig::SQLITE PkgConfig::JANSSON
    PkgConfig::JOSE PkgConfig::ICU)
target_include_directories(freshet_server_core PUBLIC include)
target_compile_definitions(freshet_server_core PRIVATE FRESHET_NATS=$<BOOL:${FRESHET_NATS}>)

if(FRESHET_NATS)
  pkg_check_modules(NATS REQUIRED IMPORTED_TARGET libnats>=3.4)
  target_link_libraries(freshet_server_core PUBLIC PkgConfig::NATS)
  file(GLOB cluster CONFIGURE_DEPENDS cluster/*.c store/nats/*.c)
else()
  set(cluster cluster/instance.c cluster/messages.c cluster/settings.c)
endif()
target_sources(freshet_server_core PRIVATE ${cluster})

add_subdirectory(games)
