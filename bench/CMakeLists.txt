freshet_module(freshet_link
  SOURCES link/arguments.c link/bottleneck.c link/bulk.c link/catalog.c link/lane.c link/link.c link/loss.c
          link/parcel.c link/schedule.c
  USES freshet_support)

freshet_module(freshet_relay
  SOURCES relay/command.c relay/flow.c relay/relay.c relay/socket.c relay/tcp.c relay/udp.c
  USES freshet_link)

freshet_module(freshet_bots
  SOURCES bots/bot.c bots/command.c bots/workload.c
  USES freshet_client_core)

freshet_module(freshet_sim
  SOURCES sim/network.c
  USES freshet_link freshet_server_core freshet_client_core)

freshet_module(freshet_measure
  SOURCES measure/ledger.c measure/measures.c measure/meter.c measure/observer.c measure/samples.c
          measure/talker.c
  USES freshet_bots freshet_link)

freshet_module(freshet_run
  SOURCES run/baselines.c run/command.c run/json.c run/plan.c run/tables.c run/targets.c run/trial.c
          run/virtual.c run/watcher.c
  USES freshet_measure freshet_sim freshet_nanommo)

freshet_program(freshet-bench SOURCES main.c USES freshet_relay freshet_run)
