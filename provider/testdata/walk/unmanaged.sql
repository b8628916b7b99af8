-- What Terraform does not manage in one database. Running this again puts back whatever a step has taken.
SET client_min_messages = warning;
SELECT current_database() = :'db' AS has_barn \gset

CREATE SCHEMA IF NOT EXISTS yard;
ALTER SCHEMA yard OWNER TO :keeper;
GRANT USAGE ON SCHEMA yard TO PUBLIC;
CREATE EXTENSION IF NOT EXISTS fuzzystrmatch;

CREATE TABLE IF NOT EXISTS yard.changes (tag text);
CREATE OR REPLACE FUNCTION yard.note() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS 'BEGIN INSERT INTO yard.changes VALUES (tg_tag); END';
DROP EVENT TRIGGER IF EXISTS note;
TRUNCATE yard.changes;

CREATE TABLE IF NOT EXISTS yard.ledger AS SELECT generate_series(1, 4) AS id, 1 AS shelf;
CREATE OR REPLACE VIEW yard.summary AS SELECT count(*) FROM yard.ledger;
CREATE OR REPLACE FUNCTION yard.tally() RETURNS bigint LANGUAGE sql SECURITY DEFINER AS 'SELECT count(*) FROM yard.ledger';
ALTER TABLE yard.changes OWNER TO :keeper;
ALTER TABLE yard.ledger OWNER TO :keeper;
ALTER VIEW yard.summary OWNER TO :keeper;
ALTER FUNCTION yard.note OWNER TO :keeper;
ALTER FUNCTION yard.tally OWNER TO :keeper;
REVOKE ALL ON FUNCTION yard.note, yard.tally FROM PUBLIC;
GRANT SELECT ON yard.ledger TO PUBLIC;
GRANT SELECT ON yard.summary TO auditor;
GRANT EXECUTE ON FUNCTION yard.tally TO auditor, :picker;

\if :has_barn
  -- The keeper makes the table, so that the default privileges apply.
  SET ROLE :keeper;
  CREATE TABLE IF NOT EXISTS :barn.apples AS SELECT generate_series(1, 4) AS id;
  RESET ROLE;
  ALTER TABLE :barn.apples OWNER TO :keeper;
  GRANT USAGE ON SCHEMA :barn TO auditor;
  GRANT SELECT ON :barn.apples TO auditor;

  -- These two are outside the barn, and a cascade takes them.
  CREATE OR REPLACE VIEW yard.ripe AS SELECT id FROM :barn.apples;
  ALTER VIEW yard.ripe OWNER TO :keeper;
  DROP POLICY IF EXISTS weighed ON yard.ledger;
  CREATE POLICY weighed ON yard.ledger AS RESTRICTIVE FOR INSERT WITH CHECK (:barn.weigh() > 0);
\endif

SELECT format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', t), format('DROP POLICY IF EXISTS %s ON %s', name, t), format('CREATE POLICY %s ON %s %s', name, t, rule)
FROM unnest(ARRAY['yard.ledger', to_regclass(:'barn' || '.apples')]) t, (VALUES
  ('anyone', 'USING (id <> 2)'),
  ('only_crew', format('TO %s USING (id = 2)', :'crew')),
  ('not_crew', format('AS RESTRICTIVE TO %s USING (id <> 3)', :'crew')),
  ('not_visitors', format('AS RESTRICTIVE TO %s, auditor USING (id <> 4)', :'picker'))) policies (name, rule)
WHERE t IS NOT NULL \gexec

CREATE EVENT TRIGGER note ON ddl_command_end EXECUTE FUNCTION yard.note();
