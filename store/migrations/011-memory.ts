// A chunk is a note, or a passage of a document. `words` holds its terms, each led by a key for its tenant and scope.
const chunks = (position: string): string[] => [
  `CREATE TABLE chunks (
    position ${position},
    tenant_id text NOT NULL,
    id text NOT NULL,
    scope text NOT NULL,
    origin text,
    lot integer NOT NULL,
    words text NOT NULL,
    body text NOT NULL,
    CONSTRAINT one_chunk_per_id UNIQUE (tenant_id, id)
  )`,
  'CREATE INDEX chunks_in_order ON chunks (tenant_id, position)',
  'CREATE INDEX chunks_by_lot ON chunks (tenant_id, scope, lot)',
  'CREATE INDEX chunks_by_scope ON chunks (tenant_id, scope, id)',
  'CREATE INDEX chunks_by_origin ON chunks (tenant_id, origin, scope) WHERE origin IS NOT NULL',
];

// `space` names the model that made the vector. `signs` holds one bit for each of its numbers.
const vectors = (position: string, signs: string, numbers: string): string =>
  `CREATE TABLE vectors (
    position ${position} PRIMARY KEY REFERENCES chunks ON DELETE CASCADE,
    tenant_id text NOT NULL,
    space text NOT NULL,
    scope text NOT NULL,
    signs ${signs} NOT NULL,
    numbers ${numbers} NOT NULL
  )`;

export default {
  sqlite: [
    ...chunks('integer PRIMARY KEY AUTOINCREMENT'),
    `CREATE VIRTUAL TABLE chunk_words USING fts5(
      words, content = chunks, content_rowid = position, tokenize = ascii, detail = none, columnsize = 0
    )`,
    `CREATE TRIGGER chunk_added AFTER INSERT ON chunks BEGIN
      INSERT INTO chunk_words (rowid, words) VALUES (new.position, new.words);
    END`,
    `CREATE TRIGGER chunk_removed AFTER DELETE ON chunks BEGIN
      INSERT INTO chunk_words (chunk_words, rowid, words) VALUES ('delete', old.position, old.words);
    END`,
    vectors('integer', 'blob', 'blob'),
    'CREATE INDEX vectors_by_scope ON vectors (tenant_id, space, scope, signs)',
  ],
  postgres: [
    ...chunks('bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY'),
    // The cost keeps the planner from ever preferring to compute it row by row.
    `CREATE FUNCTION lexemes(words text) RETURNS tsvector LANGUAGE plpgsql IMMUTABLE COST 10000
      AS 'BEGIN RETURN array_to_tsvector(string_to_array(btrim(words), '' '')); END'`,
    'CREATE INDEX chunk_words ON chunks USING gin (lexemes(words)) WITH (gin_pending_list_limit = 256)',
    // Built-in types, so that a server without pgvector has the same tables.
    vectors('bigint', 'bit varying', 'real[]'),
    'CREATE INDEX vectors_by_scope ON vectors (tenant_id, space, scope) INCLUDE (position, signs)',
  ],
};
