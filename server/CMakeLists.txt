freshet_module(freshet_server_core
  SOURCES
    world/entity.c world/grid.c world/handles.c world/history.c world/movement.c
    world/holders.c world/world.c
    replication/flight.c replication/link_estimate.c replication/pacer.c replication/packer.c
    replication/replicator.c replication/rewind.c replication/slots.c replication/survey.c
    replication/turns.c replication/view.c
    host/blobs.c host/commands.c host/connection.c host/host.c host/login.c host/main.c host/names.c
    host/outbox.c host/player.c host/posts.c host/realm.c host/serving.c host/timers.c
    host/tally.c admin/admin.c admin/lists.c admin/metrics.c admin/orders.c
    host/admission.c host/bans.c host/character.c host/identity.c host/refit.c host/saves.c
    host/address_limits.c host/tokens.c api/storage.c
    store/batch.c store/database.c store/folder.c store/format.c store/sql.c store/sqlite.c
    store/store.c store/thread.c store/worker.c
    store/instance_id.c store/import.c store/jetstream.c store/journal.c store/leases.c store/nats.c
    store/records.c store/recovery.c store/stream.c store/turnstile.c
    cluster/arrivals.c cluster/ban_feed.c cluster/cluster.c cluster/departures.c cluster/directory.c
    cluster/drain.c cluster/instance.c cluster/mail.c cluster/messages.c cluster/metrics.c
    cluster/questions.c cluster/repeater.c cluster/routing.c cluster/settings.c
    cluster/subscription.c api/zones.c
    api/entities.c api/handles.c api/messages.c api/motion.c api/players.c api/worlds.c
  USES freshet_protocol freshet_admin_http PkgConfig::SQLITE PkgConfig::JWT PkgConfig::NATS PkgConfig::JANSSON)
target_include_directories(freshet_server_core PUBLIC include)

add_subdirectory(games)
