/* rival LIBRARY ADDRESS [CA]: an engine with its own ENet, OpenSSL and so on, which loads the
 * standalone library, plays, and unloads it while a client is still starting. */
#include <dlfcn.h>
#include <freshet/client.h>
#include <stdio.h>
#include <stdlib.h>

/* The test links this with every name of those libraries as an alias. */
void engines_own(void);
void engines_own(void) {
    fputs("the library called into its host\n", stderr);
    abort();
}

#define LOAD(library, name)                                                                        \
    __typeof__(freshet_client_##name) *(name);                                                     \
    *(void **)&(name) = dlsym(library, "freshet_client_" #name)

int main(int argc, char **argv) {
    void *library = argc >= 3 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (!library) return 2;
    LOAD(library, create);
    LOAD(library, destroy);
    LOAD(library, poll);
    LOAD(library, wait);
    LOAD(library, send_json);

    FreshetClientOptions options = {.address = argv[2], .name = "Zoë", .ca_path = argv[3]};
    FreshetClient *client = create(&options);
    const FreshetEvent *event;
    while (!(event = poll(client)) ||
           (event->type != FRESHET_EVENT_MESSAGE && event->type != FRESHET_EVENT_CLOSED)) {
        if (!event) wait(client, 10);
        if (event && event->type == FRESHET_EVENT_WELCOME) send_json(client, "say", "\"hello\"");
    }
    puts(event->type == FRESHET_EVENT_CLOSED ? event->text : event->name);
    destroy(client);
    destroy(create(&options));
    return dlclose(library);
}
