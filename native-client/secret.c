#include "native-client/secret.h"

#include "protocol/values/text.h"
#include "support/client_ip.h"
#include "support/files.h"
#include "support/random.h"

#include <ctype.h>
#include <openssl/hmac.h>

enum {
    SECRET_BYTES = 32
};

static HostPort canonical(const HostPort *server) {
    HostPort name = *server;
    Address address;
    if (address_resolve_at_once(server, &address) &&
        client_ip_is_loopback(client_ip_from_v4(address.ip)))
        name = (HostPort){"localhost", 0};
    for (char *at = name.host; *at; at++) *at = (char)tolower((unsigned char)*at);
    return name;
}

bool secret_for_host(const char *storage_path, const HostPort *server, Secret *secret,
                     Failure *failure) {
    uint8_t bytes[SECRET_BYTES];
    random_secret(bytes, sizeof bytes);
    hex_write((Bytes){bytes, sizeof bytes}, secret->text);
    Buffer kept = {0};
    buffer_printf(&kept, "%s\n", secret->text);
    Path path = path_join(storage_path, "secret");
    bool usable = file_read_or_write(path.text, &kept, failure);
    /* A copy made on another system may have gained or lost its line end. */
    while (kept.size && isspace(kept.data[kept.size - 1])) kept.size--;
    if (usable && kept.size != sizeof secret->text - 1)
        usable = fail(failure, "%s is damaged", path.text);

    HostPort name = canonical(server);
    Bytes host = text_bytes(name.host);
    if (usable && !HMAC(EVP_sha256(), kept.data, (int)kept.size, host.data, host.size, bytes, NULL))
        usable = fail(failure, "OpenSSL has no HMAC");
    hex_write((Bytes){bytes, sizeof bytes}, secret->text);
    buffer_free(&kept);
    return usable;
}
