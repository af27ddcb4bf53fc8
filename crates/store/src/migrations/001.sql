-- Times are milliseconds since the Unix epoch.

CREATE TABLE turns (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL,
    endpoint TEXT NOT NULL,
    manner TEXT NOT NULL,
    replaces TEXT,
    at INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'kept', 'done')),
    answered_by TEXT,
    -- Bytes of the reply's text that were heard, if it was cut short.
    heard INTEGER,
    -- What a pack needs in order to understand the answer to a question that it asked.
    pending TEXT
) STRICT;
CREATE INDEX turns_by_conversation ON turns (conversation, position);
CREATE INDEX turns_unanswered ON turns (position) WHERE state != 'done';

CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    author TEXT NOT NULL,
    class TEXT NOT NULL,
    parts TEXT NOT NULL
) STRICT;
CREATE INDEX messages_by_turn ON messages (turn);

-- An event holds no words, so deleting a message leaves none behind.
CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    -- A message was added, or the reply to this request was cut short.
    kind TEXT NOT NULL CHECK (kind IN ('message', 'heard')),
    message INTEGER NOT NULL REFERENCES messages (id) ON DELETE CASCADE
) STRICT;
CREATE INDEX events_by_message ON events (message);

-- A record and its place in the schedule are one row, so they commit together.
CREATE TABLE records (
    pack TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    due INTEGER,
    ringing TEXT,
    PRIMARY KEY (pack, key)
) STRICT;
CREATE INDEX records_by_due ON records (due) WHERE due IS NOT NULL;
CREATE INDEX records_ringing ON records (pack) WHERE ringing IS NOT NULL;

-- An entry with no outcome is an effect that may or may not have happened.
CREATE TABLE ledger (
    id INTEGER PRIMARY KEY,
    turn TEXT NOT NULL,
    tool TEXT NOT NULL,
    at INTEGER NOT NULL,
    outcome TEXT
) STRICT;
CREATE INDEX ledger_by_turn ON ledger (turn);
