#include "gateway/site/request.h"

#include "gateway/rules/list.h"
#include "support/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A request that was meant for a proxy starts with the scheme and the host. */
static const char *skip_authority(const char *text) {
    const char *separator = *text == '/' ? NULL : strstr(text, "://");
    if (!separator) return text;
    const char *authority = separator + strlen("://");
    return authority + strcspn(authority, "/?");
}

bool request_target(const char *text, Target *target) {
    const char *at = skip_authority(text);
    if (*at != '/') return false;
    while (at[1] == '/') at++; /* In a redirect, two slashes would name another host. */
    target->raw_path = at;
    target->query = at + strcspn(at, "?");
    size_t length = 0;
    for (; at < target->query; at++) {
        char character = *at;
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            character = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        if (!character || length + 1 == sizeof target->path) return false;
        target->path[length++] = character;
    }
    target->path[length] = '\0';
    return true;
}

/* A number that is too large counts as the largest. */
static bool take_number(const char **at, uint64_t *number) {
    if (!isdigit((unsigned char)**at)) return false;
    char *end;
    *number = strtoull(*at, &end, 10);
    *at = end;
    return true;
}

Range request_range(const char *header, uint64_t file_bytes) {
    static const char unit[] = "bytes=";
    const Range whole = {RANGE_WHOLE, 0, file_bytes};
    if (strncasecmp(header, unit, strlen(unit)) != 0) return whole;
    const char *at = header + strlen(unit);
    uint64_t first = 0, last = UINT64_MAX;
    bool has_first = take_number(&at, &first);
    if (*at++ != '-') return whole;
    bool has_last = take_number(&at, &last);
    if (*at || (!has_first && !has_last) || last < first) return whole;
    if (!has_first) { /* The last so many bytes. */
        first = file_bytes - MIN(last, file_bytes);
        last = UINT64_MAX;
    }
    if (first >= file_bytes) return (Range){.kind = RANGE_OUTSIDE};
    return (Range){RANGE_PART, first, MIN(last, file_bytes - 1) - first + 1};
}

/* A weight is 0 to 1 in decimals, so it is zero unless it has another digit. */
static bool is_refused(const char *parameters) {
    const char *weight = strchr(parameters, '=');
    return weight && !strpbrk(weight, "123456789");
}

bool request_takes_gzip(const char *accept_encoding) {
    bool takes_any = false;
    for (ListItem item; list_next(&accept_encoding, &item);) {
        char *parameters = item.text + strcspn(item.text, "; \t");
        bool is_taken = !is_refused(parameters);
        *parameters = '\0';
        if (!strcasecmp(item.text, "gzip")) return is_taken;
        if (!strcmp(item.text, "*")) takes_any = is_taken;
    }
    return takes_any;
}
