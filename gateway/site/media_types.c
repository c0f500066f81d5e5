#include "gateway/site/media_types.h"

#include "gateway/rules/list.h"
#include "support/numbers.h"

#include <string.h>
#include <strings.h>

/* A table of our own, since a container has no /etc/mime.types. */
static const struct {
    const char *extensions, *media_type;
} MEDIA_TYPES[] = {
    {"html,htm", "text/html; charset=utf-8"},
    {"js,mjs,cjs", "text/javascript; charset=utf-8"},
    {"css", "text/css; charset=utf-8"},
    {"txt,glsl,vert,frag,wgsl,atlas,fnt", "text/plain; charset=utf-8"},
    {"md", "text/markdown; charset=utf-8"},
    {"csv", "text/csv; charset=utf-8"},
    {"vtt", "text/vtt; charset=utf-8"},
    {"json,map", "application/json"},
    {"webmanifest", "application/manifest+json"},
    {"xml,tmx", "application/xml"},
    {"xhtml", "application/xhtml+xml"},
    {"rss", "application/rss+xml"},
    {"atom", "application/atom+xml"},
    {"yaml,yml", "application/yaml"},
    {"wasm", "application/wasm"},
    {"pdf", "application/pdf"},
    {"zip", "application/zip"},
    {"gz", "application/gzip"},
    {"svg", "image/svg+xml"},
    {"png", "image/png"},
    {"apng", "image/apng"},
    {"jpg,jpeg", "image/jpeg"},
    {"gif", "image/gif"},
    {"webp", "image/webp"},
    {"avif", "image/avif"},
    {"bmp", "image/bmp"},
    {"ktx2", "image/ktx2"},
    {"ico", "image/x-icon"},
    {"woff2", "font/woff2"},
    {"woff", "font/woff"},
    {"ttf", "font/ttf"},
    {"otf", "font/otf"},
    {"mp3", "audio/mpeg"},
    {"ogg,oga,opus", "audio/ogg"},
    {"wav", "audio/wav"},
    {"m4a", "audio/mp4"},
    {"aac", "audio/aac"},
    {"flac", "audio/flac"},
    {"weba", "audio/webm"},
    {"mp4,m4v", "video/mp4"},
    {"webm", "video/webm"},
    {"ogv", "video/ogg"},
    {"mov", "video/quicktime"},
    {"gltf", "model/gltf+json"},
    {"glb", "model/gltf-binary"},
    {"obj", "model/obj"},
};

const char *media_type_of(const char *path) {
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(MEDIA_TYPES); i++) {
        const char *rest = MEDIA_TYPES[i].extensions;
        for (ListItem extension; list_next(&rest, &extension);)
            if (!strcasecmp(dot + 1, extension.text)) return MEDIA_TYPES[i].media_type;
    }
    return "application/octet-stream";
}

bool media_type_compresses(const char *media_type) {
    return strstr(media_type, "text/") || strstr(media_type, "json") || strstr(media_type, "xml") ||
           strstr(media_type, "wasm");
}
