#include "gateway/rules/origins.h"

#include "gateway/rules/list.h"
#include "support/address.h"

#include <string.h>
#include <strings.h>

#define ANY_ORIGIN "*"
#define OPAQUE_ORIGIN "null" /* Of a local file, but also of any site's sandboxed frame. */

/* HOST or HOST:PORT, or NULL if this is not an origin. */
static const char *authority_of(const char *origin) {
    const char *separator = strstr(origin, "://");
    if (!separator || separator == origin) return NULL;
    const char *authority = separator + strlen("://");
    return *authority && !strpbrk(authority, "/*@ ") ? authority : NULL;
}

bool origins_check(const char *allowed, Failure *failure) {
    for (ListItem item; list_next(&allowed, &item);) {
        bool special = !strcmp(item.text, ANY_ORIGIN) || !strcmp(item.text, OPAQUE_ORIGIN);
        if (!special && !authority_of(item.text))
            return fail(failure, "'%s' is not SCHEME://HOST[:PORT], with no path", item.text);
    }
    return true;
}

bool origins_allow(const char *allowed, const char *origin, const char *host) {
    if (!*origin) return true;
    const char *authority = authority_of(origin);
    if (authority && (!strcasecmp(authority, host) || host_is_loopback(authority))) return true;
    for (ListItem item; list_next(&allowed, &item);)
        if (!strcmp(item.text, ANY_ORIGIN) || !strcasecmp(item.text, origin)) return true;
    return false;
}
