freshet_module(freshet_client_core
  SOURCES
    client.c entities.c resolver.c secret.c
    replica/glide.c replica/prediction.c replica/replica.c replica/server_clock.c replica/trail.c
    session/course.c session/held_input.c session/receipts.c session/receive.c session/send.c
    session/session.c
  USES freshet_protocol)
target_include_directories(freshet_client_core PUBLIC include)

add_subdirectory(program)
