#include "server/accounts/account.h"

#include "protocol/values/text.h"
#include "support/random.h"

#include <assert.h>
#include <stdio.h>

#define GUEST "guest:"
#define TOKEN "token:"

static_assert(sizeof TOKEN + TOKEN_SUBJECT_BYTES_MAX <= sizeof(Account), "a subject fits");

enum {
    MARK_SAVED = '#',
    MARK_UNSAVED = '~'
};

static Account join(const char *prefix, const char *rest) {
    Account account;
    snprintf(account.text, sizeof account.text, "%s%s", prefix, rest);
    return account;
}

Account account_of_token(const char *subject) {
    return join(TOKEN, subject);
}

Account account_of_guest(const char *name) {
    return join(GUEST, name);
}

Account account_draw_for_guest(const char *name, bool is_saved) {
    unsigned long long random[2];
    Account account;
    random_secret(random, sizeof random);
    snprintf(account.text, sizeof account.text, GUEST "%s%c%016llx%016llx", name,
             is_saved ? MARK_SAVED : MARK_UNSAVED, random[0], random[1]);
    return account;
}

bool account_is_guest(const char *account) {
    return !strncmp(account, GUEST, strlen(GUEST));
}

/* The character before a guest's random part, or 0 without one. */
static char mark_of(const char *account) {
    size_t length = strlen(account);
    if (!account_is_guest(account) || length <= strlen(GUEST) + ACCOUNT_RANDOM_DIGITS) return 0;
    const char *digits = account + length - ACCOUNT_RANDOM_DIGITS;
    if (strspn(digits, "0123456789abcdef") != ACCOUNT_RANDOM_DIGITS) return 0;
    return digits[-1];
}

bool account_is_unsaved(const char *account) {
    return mark_of(account) == MARK_UNSAVED;
}

bool account_name(const char *account, Name *name) {
    return account_is_guest(account) && name_normalize(account + strlen(GUEST), name);
}

bool account_unsaved_name(const char *account, Name *name) {
    if (!account_is_unsaved(account)) return false;
    Account plain = join("", account);
    plain.text[strlen(plain.text) - ACCOUNT_RANDOM_DIGITS - 1] = '\0';
    return account_name(plain.text, name);
}

bool account_parse(const char *text, Account *account) {
    Name name;
    if (strlen(text) > ACCOUNT_BYTES_MAX || !text_is_valid(text_bytes(text))) return false;
    if (account_name(text, &name)) {
        *account = account_of_guest(name.text);
        return true;
    }
    *account = join("", text);
    if (!strncmp(text, TOKEN, strlen(TOKEN))) return text[strlen(TOKEN)];
    return mark_of(text) == MARK_SAVED || mark_of(text) == MARK_UNSAVED;
}
