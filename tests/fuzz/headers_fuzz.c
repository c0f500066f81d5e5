/* The headers that the gateway reads itself.
 *
 *     o  Origin    f  X-Forwarded-For
 */
#include "tests/fuzz/fuzz.h"

#include "gateway/rules/origins.h"
#include "gateway/rules/proxies.h"
#include "support/arena.h"

#include <assert.h>

static void read_forwarded_for(const char *header) {
    Proxies proxies;
    ClientIp proxy, stranger;
    bool ready = proxies_parse("127.0.0.1,10.0.0.0/8,fd00::/8", &proxies, &(Failure){0}) &&
                 client_ip_parse("127.0.0.1", &proxy) && client_ip_parse("192.0.2.1", &stranger);
    assert(ready);
    proxies_find_client(&proxies, proxy, header);
    assert(client_ip_equal(proxies_find_client(&proxies, stranger, header), stranger));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (Script script = {.rest = {data, size}}; script_next(&script);) {
        Arena arena = {0};
        const char *header = arena_copy(&arena, script.bytes.data, script.bytes.size);
        if (script.action == 'f') read_forwarded_for(header);
        if (script.action == 'o') {
            origins_allow("https://a.example,http://b.example:8080", header, "game.example");
            origins_allow(NULL, "https://game.example", header);
        }
        arena_free(&arena);
    }
    return 0;
}
