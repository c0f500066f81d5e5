/* One run of one process in a cluster. A restart draws a new one. */
#pragma once

#include <stdint.h>

typedef uint64_t InstanceId; /* 0 is nobody. */

#define INSTANCE_ID_MAX ((UINT64_C(1) << 48) - 1)

typedef struct InstanceIdText {
    char text[sizeof "ffffffffffff"];
} InstanceIdText;

InstanceId instance_id_draw(void);
InstanceIdText instance_id_text(InstanceId id);

/* 0 unless the whole text is one. */
InstanceId instance_id_parse(const char *text);
