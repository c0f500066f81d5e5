-- A data folder in format 1. Every later release must open it, so this file never changes.
PRAGMA application_id = 1179800392;
PRAGMA user_version = 1;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE records (space TEXT, key TEXT, value BLOB NOT NULL,
                      PRIMARY KEY (space, key)) WITHOUT ROWID;
INSERT INTO meta VALUES ('game', 'bank');
-- The secret is "bob-secret". He is at (250.5, 300) with 42 gold and three ropes.
INSERT INTO records VALUES ('accounts', 'guest:bob',
  X'83a6736563726574c420b8d40bfe2ac7cdeb9f261aefda538813995347c9c869cca4211424ec7e3bb807a8706f736974696f6e92cb406f500000000000cb4072c00000000000a66669656c647382a4676f6c642aa36261679182a46974656da4726f7065a5636f756e7403');
-- "Spam", for good.
INSERT INTO records VALUES ('bans', 'name:eve',
  X'82a6726561736f6ea45370616daa657870697265735f7573c0');
-- {"gold": 7}
INSERT INTO records VALUES ('game', 'vault',
  X'81a4676f6c6407');
