#include "gateway/net/pages.h"

#include "gateway/site/request.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct MHD_Response Response;

typedef struct HeaderText {
    char text[128];
} HeaderText;

const char *request_header(Request *request, const char *name) {
    const char *value = MHD_lookup_connection_value(request, MHD_HEADER_KIND, name);
    return value ? value : "";
}

static void add_header(Response *response, const char *name, const char *value) {
    if (response && value) MHD_add_response_header(response, name, value);
}

/* A browser may keep an answer but must ask before each use, so it never mixes two releases. The
 * library leaves the body out for HEAD and for status 304. */
static enum MHD_Result send_response(Request *request, unsigned status, Response *response) {
    if (!response) return MHD_NO;
    add_header(response, "Cache-Control", "no-cache");
    add_header(response, "X-Content-Type-Options", "nosniff");
    enum MHD_Result result = MHD_queue_response(request, status, response);
    MHD_destroy_response(response);
    return result;
}

static Response *response_from(Bytes body) {
    return MHD_create_response_from_buffer(body.size, (void *)body.data, MHD_RESPMEM_MUST_COPY);
}

static enum MHD_Result send_text(Request *request, unsigned status, const char *text,
                                 const char *header_name, const char *header_value) {
    Response *response = response_from(text_bytes(text));
    add_header(response, "Content-Type", "text/plain; charset=utf-8");
    add_header(response, header_name, header_value);
    return send_response(request, status, response);
}

enum MHD_Result pages_refuse(Request *request, unsigned status, const char *reason) {
    return send_text(request, status, reason, "Allow",
                     status == MHD_HTTP_METHOD_NOT_ALLOWED ? "GET, HEAD" : NULL);
}

/* Relative links in a folder's index need the slash. */
static enum MHD_Result send_to_folder(Request *request, const Target *target) {
    Buffer location = {0};
    buffer_printf(&location, "%.*s/%s", (int)(target->query - target->raw_path), target->raw_path,
                  target->query);
    enum MHD_Result result =
        send_text(request, MHD_HTTP_MOVED_PERMANENTLY, "Moved", "Location", buffer_text(&location));
    buffer_free(&location);
    return result;
}

static HeaderText etag_of(const SiteFile *file, bool is_packed) {
    HeaderText etag;
    snprintf(etag.text, sizeof etag.text, "\"%s%s\"", file->version, is_packed ? "-gzip" : "");
    return etag;
}

/* Either form's tag will do, and so will one that a proxy has made weak. */
static bool is_unchanged(Request *request, const SiteFile *file) {
    const char *known = request_header(request, "If-None-Match");
    return !strcmp(known, "*") || strstr(known, etag_of(file, false).text) ||
           strstr(known, etag_of(file, true).text);
}

/* A part of another version would not fit the parts that the browser has. */
static Range range_wanted(Request *request, const SiteFile *file) {
    const char *version = request_header(request, "If-Range");
    bool applies =
        !is_unchanged(request, file) && (!*version || !strcmp(version, etag_of(file, false).text));
    return request_range(applies ? request_header(request, "Range") : "", file->size_bytes);
}

static HeaderText content_range(Range range, const SiteFile *file) {
    HeaderText value;
    if (range.kind == RANGE_OUTSIDE)
        snprintf(value.text, sizeof value.text, "bytes */%" PRIu64, file->size_bytes);
    else
        snprintf(value.text, sizeof value.text, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64,
                 range.start, range.start + range.size_bytes - 1, file->size_bytes);
    return value;
}

/* A response that reads from the file takes it over. */
static enum MHD_Result send_file(Pages *pages, Request *request, SiteFile *file) {
    Range range = range_wanted(request, file);
    if (range.kind == RANGE_OUTSIDE)
        return send_text(request, MHD_HTTP_RANGE_NOT_SATISFIABLE, "The file is shorter than that",
                         "Content-Range", content_range(range, file).text);
    bool may_pack =
        range.kind == RANGE_WHOLE && request_takes_gzip(request_header(request, "Accept-Encoding"));
    Bytes packed = may_pack ? gzip_cache_get(&pages->gzip_cache, file, clock_now()) : (Bytes){0};
    Response *response =
        packed.size
            ? response_from(packed)
            : MHD_create_response_from_fd_at_offset64(range.size_bytes, file->fd, range.start);
    if (response && !packed.size) file->fd = -1;

    add_header(response, "Content-Type", file->media_type);
    add_header(response, "Content-Security-Policy", pages->policy);
    add_header(response, "Content-Encoding", packed.size ? "gzip" : NULL);
    add_header(response, "Vary", "accept-encoding");
    add_header(response, "ETag", etag_of(file, packed.size).text);
    add_header(response, "Accept-Ranges", "bytes");
    if (range.kind == RANGE_PART) {
        add_header(response, "Content-Range", content_range(range, file).text);
        return send_response(request, MHD_HTTP_PARTIAL_CONTENT, response);
    }
    return send_response(request, is_unchanged(request, file) ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK,
                         response);
}

enum MHD_Result pages_answer(Pages *pages, Request *request, const char *target_text) {
    Target target;
    SiteFile file;
    if (!request_target(target_text, &target) || !site_open(pages->site, target.path, &file))
        return pages_refuse(request, MHD_HTTP_NOT_FOUND, "Not found");
    enum MHD_Result result =
        file.lacks_slash ? send_to_folder(request, &target) : send_file(pages, request, &file);
    if (file.fd >= 0) close(file.fd);
    return result;
}
