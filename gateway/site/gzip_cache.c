#include "gateway/site/gzip_cache.h"

#include "gateway/site/media_types.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* No entry gives way sooner, so that requests cannot keep the loop busy with compressing. */
#define UNUSED_MIN SECONDS(10)

enum {
    FILES_MAX = 256,
    FILE_BYTES_MAX = 256 * 1024 /* It is compressed on the loop, while every player waits. */
};

struct GzipFile {
    SiteFile source;
    Buffer packed;
    Micros used_at;
};

static void deflate_into(Buffer *packed, Buffer plain) {
    const int gzip_window_bits = MAX_WBITS + 16;
    z_stream stream = {.next_in = plain.data, .avail_in = (uInt)plain.size};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window_bits, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return;
    /* What does not fit in the original's size is not worth having. */
    stream.next_out = buffer_extend(packed, plain.size);
    stream.avail_out = (uInt)plain.size;
    packed->size = deflate(&stream, Z_FINISH) == Z_STREAM_END ? stream.total_out : 0;
    deflateEnd(&stream);
}

static void fill(GzipFile *entry, const SiteFile *file) {
    entry->source = *file;
    entry->packed.size = 0;
    Buffer plain = {0};
    uint8_t *bytes = buffer_extend(&plain, file->size_bytes);
    if (pread(file->fd, bytes, plain.size, 0) == (ssize_t)plain.size)
        deflate_into(&entry->packed, plain);
    buffer_free(&plain);
}

static GzipFile *entry_for(GzipCache *cache, const char *path, Micros now) {
    GzipFile *oldest = NULL;
    for (size_t i = 0; i < cache->count; i++) {
        GzipFile *entry = cache->items[i];
        if (!strcmp(entry->source.path, path)) return entry;
        if (!oldest || entry->used_at < oldest->used_at) oldest = entry;
    }
    if (oldest && cache->count == FILES_MAX)
        return now - oldest->used_at >= UNUSED_MIN ? oldest : NULL;
    ARRAY_PUSH(*cache, NEW(GzipFile));
    return cache->items[cache->count - 1];
}

Bytes gzip_cache_get(GzipCache *cache, const SiteFile *file, Micros now) {
    bool suits = media_type_compresses(file->media_type) && file->size_bytes &&
                 file->size_bytes <= FILE_BYTES_MAX;
    GzipFile *entry = suits ? entry_for(cache, file->path, now) : NULL;
    if (!entry) return (Bytes){0};
    if (strcmp(entry->source.version, file->version) != 0) fill(entry, file);
    entry->used_at = now;
    return buffer_bytes(&entry->packed);
}

void gzip_cache_free(GzipCache *cache) {
    for (size_t i = 0; i < cache->count; i++) {
        buffer_free(&cache->items[i]->packed);
        free(cache->items[i]);
    }
    free(cache->items);
}
