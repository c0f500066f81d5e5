freshet_module(freshet_support
  SOURCES address.c arena.c buffer.c c_locale.c clock.c failure.c files.c ip.c log.c memory.c
          random.c rate_limit.c containers/heap.c containers/id_map.c containers/id_set.c containers/index.c
          containers/queue.c program/environment.c program/flags.c worker.c
  USES m Threads::Threads PkgConfig::UTF8PROC)
target_compile_definitions(freshet_support PUBLIC FRESHET_VERSION="${PROJECT_VERSION}")

if(WIN32)
  target_sources(freshet_support PRIVATE system_windows.c program/console_windows.c)
  target_link_libraries(freshet_support PUBLIC bcrypt crypt32 shlwapi ws2_32)
  target_link_options(freshet_support PUBLIC -Wl,--wrap=localeconv)
else()
  target_sources(freshet_support PRIVATE system_posix.c program/console_posix.c program/metrics.c
    program/shared_state.c program/signals.c)
  set_source_files_properties(system_posix.c PROPERTIES
    COMPILE_DEFINITIONS FRESHET_STANDALONE=$<BOOL:${FRESHET_STANDALONE}>)
endif()

# Apart from the rest, so that clients do not need libmicrohttpd.
if(FRESHET_SERVER OR FRESHET_GATEWAY)
  pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd>=0.9.71)
  freshet_module(freshet_admin_http
    SOURCES program/admin_http.c
    USES freshet_support PkgConfig::JANSSON PkgConfig::MICROHTTPD)
endif()
