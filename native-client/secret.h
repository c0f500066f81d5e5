/* The secrets that claim a guest's names. All are derived from one in the storage folder.
 *
 * A name is claimed with the secret of the address that was dialled. If the name is refused, the
 * server is shown the other secrets that its key has been shown before, one by one. So the guest is
 * the same at any address of one server, and no server learns a secret that is another's.
 */
#pragma once

#include "protocol/security/trust.h"

#define SECRET_FILE "secret"

typedef struct Secrets Secrets;

/* Only this call blocks. The worker does what is written later, and must be idle for the close. */
Secrets *secrets_open(const char *storage_path, const HostPort *server, Worker *worker,
                      Failure *failure);
void secrets_close(Secrets *secrets);

/* After each handshake with the server. `was_expected` says that the user named its key. */
void secrets_meet(Secrets *secrets, const Proof *proof, bool was_expected);

/* What to log in with. It lasts until the next call. */
const char *secrets_current(Secrets *secrets);

/* After a name was refused. False when all have been tried; the next login starts over. */
bool secrets_try_next(Secrets *secrets);

/* After a welcome, from the server itself or else from the zone with that key. */
void secrets_accepted(Secrets *secrets, const Fingerprint *zone_key);
