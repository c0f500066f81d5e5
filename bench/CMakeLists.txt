freshet_module(freshet_link
  SOURCES link/bottleneck.c link/bulk.c link/catalog.c link/lane.c link/link.c link/loss.c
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

freshet_program(freshet-bench SOURCES main.c USES freshet_relay freshet_bots)
