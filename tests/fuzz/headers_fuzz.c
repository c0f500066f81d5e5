/* The headers that the gateway reads itself.
 *
 *     o  Origin    f  X-Forwarded-For    r  Range    e  Accept-Encoding    t  the target
 *     c  the last bytes of a WebSocket, for the header of a close frame
 */
#include "tests/fuzz/fuzz.h"

#include "gateway/browser/close_frame.h"
#include "gateway/rules/origins.h"
#include "gateway/rules/proxies.h"
#include "gateway/site/request.h"
#include "support/arena.h"

#include <assert.h>
#include <string.h>

static void read_forwarded_for(const char *header) {
    Proxies proxies;
    Ip proxy, stranger;
    bool ready = proxies_parse("127.0.0.1,10.0.0.0/8,fd00::/8", &proxies, &(Failure){0}) &&
                 ip_parse("127.0.0.1", &proxy) && ip_parse("192.0.2.1", &stranger);
    assert(ready);
    proxies_find_client(&proxies, proxy, header);
    assert(ip_equal(proxies_find_client(&proxies, stranger, header), stranger));
}

static void read_range(const char *header, uint64_t file_bytes) {
    Range range = request_range(header, file_bytes);
    assert(range.start <= file_bytes && range.size_bytes <= file_bytes - range.start);
    assert(range.kind != RANGE_PART || range.size_bytes);
}

static void read_target(const char *text) {
    Target target;
    if (!request_target(text, &target)) return;
    assert(*target.path == '/' && target.raw_path[1] != '/');
    assert(strlen(target.path) <= (size_t)(target.query - target.raw_path));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (Script script = {.rest = {data, size}}; script_next(&script);) {
        Arena arena = {0};
        const char *header = arena_copy(&arena, script.bytes.data, script.bytes.size);
        if (script.action == 'f') read_forwarded_for(header);
        if (script.action == 'r') read_range(header, script.steps * 100);
        if (script.action == 'e') request_takes_gzip(header);
        if (script.action == 't') read_target(header);
        if (script.action == 'c') close_frame_leave_mode_at_end(script.bytes);
        if (script.action == 'o') {
            origins_allow("https://a.example,http://b.example:8080", header, "game.example");
            origins_allow(NULL, "https://game.example", header);
        }
        arena_free(&arena);
    }
    return 0;
}
