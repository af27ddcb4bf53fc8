-- A withheld turn can be read by the person, and is never shown to a model.
ALTER TABLE turns ADD COLUMN withheld INTEGER NOT NULL DEFAULT 0;
CREATE INDEX turns_by_time ON turns (at);
CREATE INDEX turns_following ON turns (follows) WHERE follows IS NOT NULL;

-- A search or a repeat, and a turn that it quoted. It is deleted with that turn. One that found nothing quotes itself.
CREATE TABLE quotes (
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    source TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    PRIMARY KEY (turn, source)
) STRICT, WITHOUT ROWID;
CREATE INDEX quotes_by_source ON quotes (source);

-- A memory outlives the turn that it came from.
CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    at INTEGER NOT NULL,
    source TEXT NOT NULL
) STRICT;

-- What was said, without calls, results or notes. To Unicode, đ is a letter of its own and not an accented d.
CREATE VIEW message_words AS
SELECT id, replace(replace((
    SELECT group_concat(json_extract(value, '$.text'), ' ') FROM json_each(parts)
    WHERE json_extract(value, '$.type') = 'text'
), 'đ', 'd'), 'Đ', 'd') AS words FROM messages;

CREATE VIRTUAL TABLE search USING fts5 (words, content = '', tokenize = 'porter unicode61 remove_diacritics 2');
-- Otherwise a deleted message's words would stay in the index until it is next merged.
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
INSERT INTO search (rowid, words) SELECT id, words FROM message_words WHERE words IS NOT NULL;

CREATE TRIGGER message_is_indexed AFTER INSERT ON messages BEGIN
    INSERT INTO search (rowid, words) SELECT id, words FROM message_words WHERE id = new.id AND words IS NOT NULL;
END;
CREATE TRIGGER message_is_unindexed BEFORE DELETE ON messages BEGIN
    INSERT INTO search (search, rowid, words)
    SELECT 'delete', id, words FROM message_words WHERE id = old.id AND words IS NOT NULL;
END;
