#include "server/store/instance_id.h"

#include "support/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

InstanceId instance_id_draw(void) {
    uint64_t bits;
    random_secret(&bits, sizeof bits);
    return bits % INSTANCE_ID_MAX + 1;
}

InstanceIdText instance_id_text(InstanceId id) {
    InstanceIdText text;
    snprintf(text.text, sizeof text.text, "%012" PRIx64, id & INSTANCE_ID_MAX);
    return text;
}

InstanceId instance_id_parse(const char *text) {
    InstanceId id = strtoull(text, NULL, 16);
    return strcmp(text, instance_id_text(id).text) ? 0 : id;
}
