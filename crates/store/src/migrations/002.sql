-- The turn that started a conversation afresh. What came before it is an earlier conversation.
ALTER TABLE turns ADD COLUMN opens INTEGER NOT NULL DEFAULT 0;
CREATE INDEX turns_opening ON turns (conversation, position) WHERE opens;

CREATE TABLE widgets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The turn that last gave it its values, and when.
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    conversation TEXT NOT NULL,
    at INTEGER NOT NULL,
    -- Rises with new values, and `revision` with new values or a new state.
    edition INTEGER NOT NULL DEFAULT 1,
    revision INTEGER NOT NULL DEFAULT 1,
    state TEXT,
    pinned INTEGER NOT NULL DEFAULT 0,
    sample INTEGER NOT NULL
) STRICT;
CREATE INDEX widgets_by_turn ON widgets (turn);
CREATE INDEX widgets_by_time ON widgets (conversation, at);
CREATE INDEX widgets_pinned ON widgets (id) WHERE pinned;

-- Apart from its widget, so that sorting a large table does not write the table again.
CREATE TABLE views (
    widget INTEGER PRIMARY KEY REFERENCES widgets (id) ON DELETE CASCADE,
    view TEXT NOT NULL
) STRICT;

CREATE TABLE cards (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    conversation TEXT NOT NULL,
    asker TEXT NOT NULL,
    at INTEGER NOT NULL,
    card TEXT NOT NULL,
    -- Bytes of the turn's reply before the question was read out.
    read_from INTEGER NOT NULL,
    -- The options that an unclear answer left in play.
    among TEXT NOT NULL,
    answer TEXT,
    answered_in TEXT
) STRICT;
CREATE INDEX cards_by_turn ON cards (turn);
CREATE INDEX cards_by_answer ON cards (answered_in);
CREATE INDEX cards_by_conversation ON cards (conversation, position);
