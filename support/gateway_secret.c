#include "support/gateway_secret.h"

#include "support/files.h"
#include "support/random.h"

#include <string.h>

enum {
    RANDOM_BYTES = 32
};

bool gateway_secret_load(GatewaySecret *secret, Failure *failure) {
    Path folder;
    if (!shared_state_folder(&folder))
        return fail(failure, "none of STATE_DIRECTORY, XDG_STATE_HOME and HOME is set");
    Path path = path_join(folder.text, "gateway.secret");

    uint8_t random[RANDOM_BYTES];
    random_secret(random, sizeof random);
    Buffer line = {0};
    for (size_t i = 0; i < sizeof random; i++) buffer_printf(&line, "%02x", random[i]);
    buffer_append_text(&line, "\n");
    bool usable =
        file_read_or_write(path.text, &line, failure) && file_read_line(path.text, &line, failure);
    if (usable && (line.size < RANDOM_BYTES || line.size >= sizeof secret->text))
        usable = fail(failure, "%s is damaged; delete it", path.text);
    if (usable) memcpy(secret->text, line.data, line.size + 1);
    buffer_free(&line);
    return usable;
}
