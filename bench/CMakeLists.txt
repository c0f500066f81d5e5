freshet_module(freshet_link
  SOURCES link/bottleneck.c link/bulk.c link/catalog.c link/lane.c link/link.c link/loss.c
          link/parcel.c link/schedule.c
  USES freshet_support)
