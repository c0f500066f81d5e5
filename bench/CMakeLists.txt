# The tests use these two as well.
file(GLOB sources CONFIGURE_DEPENDS link/*.c bots/bot.c bots/workload.c)
freshet_module(freshet_sim SOURCES ${sources} USES freshet_network)
freshet_module(freshet_process SOURCES process/own.c process/programs.c USES freshet_support)

pkg_check_modules(LWS REQUIRED IMPORTED_TARGET libwebsockets>=4.1)
file(GLOB sources CONFIGURE_DEPENDS
  battle/*.c bots/climbing.c bots/command.c bots/leap.c growth/*.c measure/*.c realtime/*.c relay/*.c
  run/*.c swarm/*.c transfer/*.c)
freshet_module(freshet_bench
  SOURCES ${sources}
  USES freshet_sim freshet_process freshet_nanommo freshet_arena freshet_summit PkgConfig::LWS)
freshet_program(freshet-bench SOURCES main.c run_command.c USES freshet_bench)

# `capacity` and `run --report` look for their scripts here, and the folder is installed from here.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/freshet)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/scripts ${PROJECT_BINARY_DIR}/share/freshet/bench SYMBOLIC)

# These read /proc, and capacity's floor is made of Linux's batched socket calls.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  freshet_module(freshet_capacity
    SOURCES
      browsers/chromium.c browsers/command.c browsers/cost.c browsers/freshness.c
      capacity/command.c capacity/floor.c capacity/stage.c
    USES freshet_bench)
  target_compile_definitions(freshet_capacity PRIVATE _GNU_SOURCE INTERFACE FRESHET_CAPACITY)
  target_link_libraries(freshet-bench PRIVATE freshet_capacity)
endif()
