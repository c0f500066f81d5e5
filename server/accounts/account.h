/* The string that says who a player is. None is ever given to a second person.
 *
 *     token:SUBJECT
 *     guest:NAME         the first saved guest of that name
 *     guest:NAME#RANDOM  a later one, after the name was freed
 *     guest:NAME~RANDOM  an unsaved guest, for one visit
 *
 * With its random part the rest is too long for a name, so no guest can ask for such a string. */
#pragma once

#include "server/accounts/names.h"
#include "server/accounts/tokens.h"

enum {
    ACCOUNT_RANDOM_DIGITS = NAME_CODE_POINTS_MAX,
    ACCOUNT_BYTES_MAX = sizeof "guest:" + sizeof(Name) + ACCOUNT_RANDOM_DIGITS
};

typedef struct Account {
    char text[ACCOUNT_BYTES_MAX + 1];
} Account;

Account account_of_token(const char *subject);
Account account_of_guest(const char *name);
Account account_draw_for_guest(const char *name, bool is_saved);

/* False unless it has one of the forms above. */
bool account_parse(const char *text, Account *account);

bool account_is_guest(const char *account);
bool account_is_unsaved(const char *account);

/* The name in `guest:NAME`, and in `guest:NAME~RANDOM`. Each is false for the other forms. */
bool account_name(const char *account, Name *name);
bool account_unsaved_name(const char *account, Name *name);
