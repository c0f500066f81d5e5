freshet_module(freshet_support
  SOURCES address.c arena.c buffer.c c_locale.c clock.c environment.c failure.c files.c flags.c
          gateway_secret.c heap.c index.c ip.c log.c memory.c metrics.c private_files.c queue.c random.c rate_limit.c signals.c
  USES m Threads::Threads PkgConfig::UTF8PROC)
target_compile_definitions(freshet_support PUBLIC FRESHET_VERSION="${PROJECT_VERSION}")

# Apart from the rest, so that clients do not need libmicrohttpd.
if(FRESHET_SERVER OR FRESHET_GATEWAY)
  pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd>=0.9.71)
  freshet_module(freshet_admin_http
    SOURCES admin_http.c
    USES freshet_support PkgConfig::JANSSON PkgConfig::MICROHTTPD)
endif()
