/* A name as a player gives it, and an account as an operator does. */
#include "tests/fuzz/fuzz.h"

#include "protocol/values/text.h"
#include "server/accounts/account.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    const char *text = arena_copy(&arena, data, size);
    Name name;
    Account account;
    if (name_normalize(text, &name)) {
        assert(text_is_valid(text_bytes(name.text)));
        name_key(name.text);
    }
    if (account_parse(text, &account)) account_unsaved_name(account.text, &name);
    arena_free(&arena);
    return 0;
}
