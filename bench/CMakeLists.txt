freshet_module(freshet_link
  SOURCES link/arguments.c link/assorted.c link/bottleneck.c link/bulk.c link/catalog.c link/lane.c
          link/link.c link/loss.c link/parcel.c link/schedule.c
  USES freshet_support)

freshet_module(freshet_relay
  SOURCES relay/command.c relay/flow.c relay/poll_set.c relay/relay.c relay/socket.c relay/tcp.c
          relay/udp.c
  USES freshet_link)

freshet_module(freshet_bots
  SOURCES bots/bot.c bots/command.c bots/workload.c
  USES freshet_client_core freshet_process)

freshet_module(freshet_sim
  SOURCES sim/network.c
  USES freshet_link freshet_server_core freshet_client_core)

freshet_module(freshet_battle
  SOURCES battle/game.c battle/load.c
  USES freshet_nanommo)

freshet_module(freshet_measure
  SOURCES measure/ledger.c measure/measures.c measure/meter.c measure/observer.c measure/samples.c
          measure/talker.c measure/event_log.c
  USES freshet_battle freshet_bots freshet_link)

freshet_module(freshet_process
  SOURCES process/child.c process/listener.c process/resources.c process/scratch.c
  USES freshet_support)

freshet_module(freshet_run
  SOURCES run/agreement.c run/baselines.c run/families.c run/json.c run/plan.c run/ratios.c
          run/tables.c run/targets.c run/trial.c run/verdicts.c run/virtual.c run/watcher.c
          run/workers.c
  USES freshet_measure freshet_sim freshet_nanommo freshet_arena)

pkg_check_modules(LWS REQUIRED IMPORTED_TARGET libwebsockets>=4.1)
freshet_module(freshet_realtime
  SOURCES realtime/browser.c realtime/observer.c realtime/page.c realtime/programs.c
          realtime/realtime.c realtime/reference.c realtime/talker.c realtime/web_socket.c
          realtime/wiring.c
  USES freshet_process freshet_relay freshet_run PkgConfig::LWS)

freshet_module(freshet_report
  SOURCES report/report.c
  USES freshet_process freshet_run)

freshet_module(freshet_swarm
  SOURCES swarm/command.c swarm/delays.c swarm/lean_bot.c swarm/native_wire.c
          swarm/probes.c swarm/swarm.c swarm/web_wire.c
  USES freshet_realtime)

freshet_module(freshet_transfer
  SOURCES transfer/client_link.c transfer/command.c transfer/traveller.c transfer/trial.c
          transfer/zones.c
  USES freshet_realtime)

freshet_program(freshet-bench SOURCES main.c run/command.c
  USES freshet_realtime freshet_report freshet_swarm freshet_transfer)

# `capacity` and `run --report` look for their scripts here, and the folder is installed from here.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/freshet)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/scripts ${PROJECT_BINARY_DIR}/share/freshet/bench SYMBOLIC)

# It reads /proc, and its floor is made of Linux's batched socket calls.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  freshet_module(freshet_capacity
    SOURCES capacity/command.c capacity/floor.c capacity/stage.c
    USES freshet_swarm)
  target_compile_definitions(freshet_capacity PRIVATE _GNU_SOURCE INTERFACE FRESHET_CAPACITY)
  target_link_libraries(freshet-bench PRIVATE freshet_capacity)
endif()
