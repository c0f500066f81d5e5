#include "gateway/gzip_cache.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum {
    FILES_MAX = 256,
    FILE_BYTES_MAX = 256 * 1024 /* It is compressed on the loop, while every player waits. */
};

struct GzipFile {
    SiteFile source;
    Buffer packed;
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
    FILE *stream = fopen(file->path, "rbe");
    if (!stream) return;
    Buffer plain = {0};
    if (fread(buffer_extend(&plain, file->size_bytes), file->size_bytes, 1, stream) == 1)
        deflate_into(&entry->packed, plain);
    buffer_free(&plain);
    fclose(stream);
}

static GzipFile *entry_for(GzipCache *cache, const char *path) {
    for (size_t i = 0; i < cache->count; i++)
        if (!strcmp(cache->items[i]->source.path, path)) return cache->items[i];
    if (cache->count == FILES_MAX) return NULL;
    ARRAY_PUSH(*cache, NEW(GzipFile));
    return cache->items[cache->count - 1];
}

static bool is_text(const char *media_type) {
    return strstr(media_type, "text/") || strstr(media_type, "json") || strstr(media_type, "xml");
}

Bytes gzip_cache_get(GzipCache *cache, const SiteFile *file) {
    bool suits =
        is_text(file->media_type) && file->size_bytes && file->size_bytes <= FILE_BYTES_MAX;
    GzipFile *entry = suits ? entry_for(cache, file->path) : NULL;
    if (!entry) return (Bytes){0};
    if (strcmp(entry->source.etag, file->etag) != 0) fill(entry, file);
    return buffer_bytes(&entry->packed);
}

void gzip_cache_free(GzipCache *cache) {
    for (size_t i = 0; i < cache->count; i++) {
        buffer_free(&cache->items[i]->packed);
        free(cache->items[i]);
    }
    free(cache->items);
}
