#include "native-client/program/headless/headless.h"
#include "native-client/program/window/window.h"
#include "support/files.h"
#include "support/program/console.h"
#include "support/program/flags.h"
#include "support/program/signals.h"

static void check_address(const char *text) {
    HostPort address;
    Failure failure;
    if (!host_port_parse(text, &address, &failure)) usage_error("%s", failure.text);
    if (!address.port) usage_error("no server listens on port 0");
}

int main(int argc, char **argv) {
    argv = console_start(&argc, argv);
    FreshetClientOptions options = {.address = DEFAULT_ADDRESS};
    const char *font_path = NULL;
    double scale = 0;
    bool headless = false;
    const Flag flags[] = {
        {"name", "NAME", "log in as NAME (the window asks; headless, the server picks one)",
         .text = &options.name},
        {"join", "JSON", "the game's join arguments, as an object", .text = &options.join_json},
        {"headless", NULL, "no window: send op|json lines from stdin, print events as JSON",
         .on = &headless},
        {"token", "JWT", "log in with a token from the game's backend", .text = &options.token,
         .secret = true},
        {"fingerprint", "SHA256", "accept only the server with this key",
         .text = &options.fingerprint},
        {"ca", "FILE|system", "accept only a server that this CA vouches for",
         .text = &options.ca_path},
        {"plaintext", NULL, "do not encrypt", .on = &options.plaintext},
        {"font", "FILE", "the window's TrueType font", .text = &font_path},
        {"scale", "FACTOR", "how large the window draws (as the display says)", .number = &scale,
         .min = 0.5, .max = 4},
        {.name = NULL},
    };
    const Usage usage = {
        .program = "freshet-client",
        .synopsis = "[HOST:PORT] [OPTION]...",
        .summary = "Plays any Freshet game, at " DEFAULT_ADDRESS " unless told otherwise.\n"
                   "Click to walk, hold WASD or the arrows to steer, and press Enter to chat.",
        .flags = flags,
        .operand = &options.address,
    };
    flags_parse(&usage, argc, argv);
    check_address(options.address);
    signals_catch();
    Path storage;
    if (xdg_folder("XDG_DATA_HOME", ".local/share", &storage)) options.storage_path = storage.text;

    if (headless) return headless_run(&options);
#if FRESHET_WINDOW
    return window_run(&options, font_path, scale);
#else
    usage_error("this build has no window, so it needs --headless");
#endif
}
