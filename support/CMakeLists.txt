freshet_module(freshet_support
  SOURCES address.c arena.c buffer.c client_ip.c clock.c failure.c flags.c heap.c log.c memory.c queue.c random.c
          rate_limit.c signals.c
  USES m Threads::Threads)
target_compile_definitions(freshet_support PUBLIC FRESHET_VERSION="${PROJECT_VERSION}")
