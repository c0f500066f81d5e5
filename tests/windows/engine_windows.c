/* engine ADDRESS: a host of the DLL that has a decimal comma, and a long folder beyond ASCII. */
#include <stdio.h>

#ifdef _WIN32
#include <windows.h>

#include <freshet/client.h>
#include <locale.h>
#include <string.h>

#define FORTY "0123456789012345678901234567890123456789"
#define STORAGE "Spielstände\\" FORTY FORTY FORTY FORTY "/保存 🌊\\" FORTY FORTY FORTY

int main(int argc, char **argv) {
    if (argc != 2 || !setlocale(LC_ALL, "German")) return 2;
    FreshetClient *client = freshet_client_create(
        &(FreshetClientOptions){.address = argv[1], .name = "Jürgen", .storage_path = STORAGE});
    for (;; freshet_client_wait(client, 10)) {
        for (const FreshetEvent *event; (event = freshet_client_poll(client));) {
            if (event->type == FRESHET_EVENT_WELCOME)
                freshet_client_send_json(client, "set-dst", "{\"X\": 2010.5, \"Y\": 1990.25}");
            if (event->type != FRESHET_EVENT_CLOSED && event->type != FRESHET_EVENT_REFUSED)
                continue;
            bool has_left = !strcmp(event->name, "left");
            if (!has_left) puts(event->text);
            freshet_client_destroy(client);
            return !has_left;
        }
        const FreshetEntityState *own =
            freshet_client_entity(client, freshet_client_view(client)->avatar);
        static bool has_arrived;
        if (has_arrived || !own || own->confirmed.destination.x == 2000) continue;
        has_arrived = true;
        char json[64];
        FreshetPoint to = own->confirmed.destination;
        freshet_to_json(FRESHET_LIST_OF(freshet_number(to.x), freshet_number(to.y)), json,
                        sizeof json);
        puts(json);
        freshet_client_leave(client);
    }
}
#endif
