-- entries.py explains the columns of documents, statements and edges. sqlite_writer.py adds more indexes.
CREATE TABLE applied (name TEXT PRIMARY KEY, version INTEGER NOT NULL);

CREATE TABLE documents (
    id TEXT PRIMARY KEY, source TEXT NOT NULL, mined INTEGER NOT NULL, refusal TEXT, file_key TEXT,
    mention_count INTEGER NOT NULL, record BLOB NOT NULL, mentions BLOB NOT NULL, spellings BLOB NOT NULL
);
CREATE INDEX documents_by_mention_count ON documents (mention_count);
CREATE INDEX unmined_documents ON documents (id) WHERE NOT mined;
CREATE INDEX refused_documents ON documents (id) WHERE refusal IS NOT NULL;

CREATE TABLE statements (
    number INTEGER PRIMARY KEY, document TEXT NOT NULL, position INTEGER NOT NULL, edge TEXT NOT NULL,
    subject TEXT NOT NULL, predicate TEXT NOT NULL, object TEXT NOT NULL, subject_type TEXT NOT NULL,
    object_type TEXT NOT NULL, source TEXT NOT NULL, year INTEGER, standing INTEGER NOT NULL,
    score REAL NOT NULL, best INTEGER NOT NULL, claim TEXT, words TEXT NOT NULL, record BLOB NOT NULL,
    UNIQUE (document, position)
);
-- The words come split and folded, and the ascii tokenizer leaves them so.
CREATE VIRTUAL TABLE sentence_search USING fts5 (
    words, content = statements, content_rowid = number, tokenize = ascii, columnsize = 0
);

CREATE TABLE edges (
    id TEXT PRIMARY KEY, subject TEXT NOT NULL, predicate TEXT NOT NULL, object TEXT NOT NULL,
    subject_type TEXT NOT NULL, object_type TEXT NOT NULL, support INTEGER NOT NULL, score REAL NOT NULL,
    record BLOB NOT NULL
);

CREATE TABLE tallies (
    edge TEXT NOT NULL, place INTEGER NOT NULL, source TEXT NOT NULL, year INTEGER,
    support INTEGER NOT NULL, score REAL NOT NULL, PRIMARY KEY (edge, place)
) WITHOUT ROWID;

CREATE TABLE spellings (
    node TEXT NOT NULL, spelling TEXT NOT NULL, documents INTEGER NOT NULL, PRIMARY KEY (node, spelling)
) WITHOUT ROWID;
CREATE TABLE concepts (id TEXT PRIMARY KEY, popularity INTEGER NOT NULL, record BLOB NOT NULL);
CREATE TABLE names (number INTEGER PRIMARY KEY, node TEXT NOT NULL, key TEXT NOT NULL);
CREATE INDEX names_by_node ON names (node);
CREATE VIRTUAL TABLE name_search USING fts5 (
    key, content = names, content_rowid = number, tokenize = trigram, detail = none
);

CREATE TABLE stale_edges (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE stale_nodes (id TEXT PRIMARY KEY) WITHOUT ROWID;
