/* Memory that ENet has freed, kept for its next packet. It allocates three blocks for each. */
#pragma once

#include <stddef.h>

typedef struct Pool Pool;

Pool *pool_create(void);
void pool_destroy(Pool *pool);

/* The blocks are malloc's own, so they may be freed elsewhere, and any may be given. */
void *pool_take(Pool *pool, size_t size_bytes);
void pool_give(Pool *pool, void *block); /* Either may be NULL. */
