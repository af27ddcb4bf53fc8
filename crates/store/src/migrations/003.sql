-- Where the person ran `clark ask`; the turn whose request this one carries on; what its "yes" agreed to.
ALTER TABLE turns ADD COLUMN folder TEXT;
ALTER TABLE turns ADD COLUMN follows TEXT;
ALTER TABLE turns ADD COLUMN agreed_to TEXT;

-- What a card of the host's own is for, and the turn that last read the card out.
ALTER TABLE cards ADD COLUMN purpose TEXT;
ALTER TABLE cards ADD COLUMN read_in TEXT;

ALTER TABLE ledger ADD COLUMN categories TEXT NOT NULL DEFAULT '["local-write"]';
ALTER TABLE ledger ADD COLUMN basis TEXT NOT NULL DEFAULT 'unasked';
CREATE INDEX ledger_open ON ledger (id) WHERE outcome IS NULL;

-- What, when, and how it ended. Never arguments or values.
CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    tool TEXT NOT NULL,
    categories TEXT NOT NULL,
    basis TEXT NOT NULL,
    outcome TEXT NOT NULL
) STRICT;
CREATE TRIGGER audit_is_not_changed BEFORE UPDATE ON audit
BEGIN SELECT raise(ABORT, 'the audit is append-only'); END;
CREATE TRIGGER audit_is_not_deleted BEFORE DELETE ON audit
BEGIN SELECT raise(ABORT, 'the audit is append-only'); END;
CREATE TRIGGER audit_is_not_replaced BEFORE INSERT ON audit WHEN EXISTS (SELECT 1 FROM audit WHERE id = new.id)
BEGIN SELECT raise(ABORT, 'the audit is append-only'); END;
