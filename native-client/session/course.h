/* Where the newest transfer leads, and by which key that server is known. Zero leads nowhere. */
#pragma once

#include "protocol/security/trust.h"
#include "protocol/transfer.h"

typedef struct Course {
    HostPort server;
    Trust *trust;
    uint32_t hops; /* Transfers since a login was last answered. The owner clears it. */
} Course;

/* Reads a `transfer` message, and turns that way. */
bool course_change(Course *course, Items items, Transfer *transfer, Failure *failure);
void course_free(Course *course);
