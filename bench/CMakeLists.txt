freshet_module(freshet_link
  SOURCES link/bottleneck.c link/bulk.c link/catalog.c link/lane.c link/link.c link/loss.c
          link/parcel.c link/schedule.c
  USES freshet_support)

freshet_module(freshet_relay
  SOURCES relay/command.c relay/flow.c relay/relay.c relay/socket.c relay/tcp.c relay/udp.c
  USES freshet_link)

freshet_program(freshet-bench SOURCES main.c USES freshet_relay)
