#include "bench/capacity/scrape.h"

#include <errno.h>
#include <math.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

/* With HTTP/1.0 the answer is not in chunks, and ends with the connection. */
static const char REQUEST[] = "GET /metrics HTTP/1.0\r\nHost: localhost\r\n\r\n";
static const struct timeval PATIENCE = {.tv_sec = 20};

static bool exchange(int fd, Address admin, Buffer *page) {
    struct sockaddr_in to = {.sin_family = AF_INET,
                             .sin_addr.s_addr = client_ip_to_v4(admin.ip),
                             .sin_port = htons(admin.port)};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &PATIENCE, sizeof PATIENCE);
    if (connect(fd, (struct sockaddr *)&to, sizeof to) != 0 ||
        send(fd, REQUEST, strlen(REQUEST), 0) < 0)
        return false;
    char piece[4096];
    ssize_t size;
    while ((size = recv(fd, piece, sizeof piece, 0)) > 0) buffer_append(page, piece, size);
    return !size;
}

bool scrape(Address admin, Buffer *page, Failure *failure) {
    page->size = 0;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool answered = fd >= 0 && exchange(fd, admin, page);
    const char *cause = answered ? "not a page of metrics" : strerror(errno);
    if (fd >= 0) close(fd);
    const char *status = strchr(buffer_text(page), ' ');
    return (answered && status && strtol(status, NULL, 10) == 200) ||
           fail(failure, "no metrics from %s: %s", address_text(admin).text, cause);
}

typedef struct LineStart {
    char text[128];
} LineStart;

static LineStart line_start(const char *name, const char *suffix) {
    LineStart start;
    snprintf(start.text, sizeof start.text, "\n%s%s", name, suffix);
    return start;
}

static double value_after(const char *page, LineStart start) {
    const char *found = strstr(page, start.text);
    return found ? strtod(found + strlen(start.text), NULL) : NAN;
}

double metric(const char *page, const char *name) {
    return value_after(page, line_start(name, " "));
}

double metric_quantile(const char *first_page, const char *last_page, const char *histogram,
                       double quantile) {
    LineStart count = line_start(histogram, "_count "),
              bucket = line_start(histogram, "_bucket{le=\"");
    double gained = value_after(last_page, count) - value_after(first_page, count);
    const char *before = first_page, *after = last_page;
    while (gained > 0 && (before = strstr(before, bucket.text)) &&
           (after = strstr(after, bucket.text))) {
        before += strlen(bucket.text);
        after += strlen(bucket.text);
        double within =
            strtod(after + strcspn(after, " "), NULL) - strtod(before + strcspn(before, " "), NULL);
        if (within >= quantile * gained) return strtod(after, NULL);
    }
    return NAN;
}
