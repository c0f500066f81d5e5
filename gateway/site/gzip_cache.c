#include "gateway/site/gzip_cache.h"

#include "gateway/site/media_types.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* No entry gives way sooner, so that requests cannot keep the loop busy with compressing. */
#define UNUSED_MIN SECONDS(10)

/* A file is compressed on the loop, while every player waits. So a large one, such as a bundled
 * engine, gets the fastest level. */
enum {
    THOROUGH_BYTES_MAX = 256 * 1024,
    FILE_BYTES_MAX = 1024 * 1024
};

/* Leaves `packed` empty unless it comes out smaller than the file. */
static void compress_file(const SiteFile *file, Buffer *packed) {
    static uint8_t plain[FILE_BYTES_MAX];
    const int gzip_window_bits = MAX_WBITS + 16;
    uInt size = (uInt)file->size_bytes;
    z_stream stream = {.next_in = plain, .avail_in = size, .avail_out = size};
    int level = size > THOROUGH_BYTES_MAX ? Z_BEST_SPEED : Z_DEFAULT_COMPRESSION;
    packed->size = 0;
    if (pread(file->fd, plain, size, 0) != (ssize_t)size ||
        deflateInit2(&stream, level, Z_DEFLATED, gzip_window_bits, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return;
    stream.next_out = buffer_extend(packed, size);
    packed->size = deflate(&stream, Z_FINISH) == Z_STREAM_END ? stream.total_out : 0;
    deflateEnd(&stream);
}

Bytes gzip_cache_get(GzipCache *cache, const SiteFile *file, Micros now) {
    if (!media_type_compresses(file->media_type) || file->size_bytes > FILE_BYTES_MAX)
        return (Bytes){0};
    GzipFile *entry = NULL, *oldest = cache->files;
    for (GzipFile *each = cache->files; each < cache->files + GZIP_FILES_MAX; each++) {
        if (!strcmp(each->version, file->version)) entry = each;
        if (each->kept_until < oldest->kept_until) oldest = each;
    }
    if (!entry) {
        if (now < oldest->kept_until) return (Bytes){0};
        entry = oldest;
        memcpy(entry->version, file->version, sizeof entry->version);
        compress_file(file, &entry->packed);
    }
    entry->kept_until = now + UNUSED_MIN;
    return buffer_bytes(&entry->packed);
}

void gzip_cache_free(GzipCache *cache) {
    for (size_t i = 0; i < GZIP_FILES_MAX; i++) buffer_free(&cache->files[i].packed);
}
