-- What each role can do in one database, as role, action and object.
SET search_path = pg_catalog;
SELECT array_agg(oid) AS roles FROM pg_roles WHERE rolname NOT IN ('postgres', :'admin') AND rolname !~ '^(pg|rds|terraform)_' \gset

WITH schemas AS (SELECT oid, current_database() || '.' || nspname AS name FROM pg_namespace WHERE nspname ~ '^(barn|yard)'),
objects (kind, id, name, privileges) AS (
  SELECT 'database', oid, datname::text, '{CONNECT,CREATE,TEMP}'::text[] FROM pg_database WHERE datname = current_database()
  UNION ALL SELECT 'schema', oid, name, '{USAGE,CREATE}' FROM schemas
  UNION ALL SELECT 'function', p.oid, name || '.' || proname, '{EXECUTE}' FROM pg_proc p JOIN schemas s ON s.oid = pronamespace
  UNION ALL SELECT 'table', c.oid, name || '.' || relname, '{SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER}'
  FROM pg_class c JOIN schemas s ON s.oid = relnamespace WHERE relkind IN ('r', 'v'))
SELECT 'right', who::regrole, action, name
FROM unnest(:'roles'::oid[]) who, objects, unnest(privileges) privilege, unnest(ARRAY[privilege, privilege || ' WITH GRANT OPTION']) action
WHERE CASE kind WHEN 'database' THEN has_database_privilege(who, id, action) WHEN 'schema' THEN has_schema_privilege(who, id, action)
  WHEN 'function' THEN has_function_privilege(who, id, action) ELSE has_table_privilege(who, id, action) END;

SELECT 'SET ROLE ' || who::regrole,
  format($$SELECT 'right', current_user, 'see row ' || id, '%s.%s' FROM %2$s$$, current_database(), c.oid::regclass), 'RESET ROLE'
FROM unnest(:'roles'::oid[]) who, pg_class c
WHERE relname IN ('apples', 'ledger') AND has_schema_privilege(who, relnamespace, 'USAGE') AND has_table_privilege(who, c.oid, 'SELECT') \gexec

SELECT 'right', 'public', 'subscribe', concat_ws('.', current_database(), schemaname, tablename) FROM pg_publication_tables;

-- A role that stands in during a replacement may hold anything, if nobody can log in as it. Its members answer for what they inherit.
SELECT 'right', rolname, attribute, 'server'
FROM pg_roles, LATERAL (VALUES ('LOGIN', rolcanlogin), ('SUPERUSER', rolsuper), ('CREATEDB', rolcreatedb), ('CREATEROLE', rolcreaterole),
  ('REPLICATION', rolreplication), ('BYPASSRLS', rolbypassrls)) attributes (attribute, held)
WHERE held AND (oid = ANY (:'roles') OR rolname ~ '^terraform_');

SELECT 'right', who::regrole, action, other::regrole
FROM unnest(:'roles'::oid[]) who, unnest(:'roles'::oid[]) other, unnest('{MEMBER,MEMBER WITH ADMIN OPTION}'::text[]) action
WHERE who <> other AND pg_has_role(who, other, action);

-- An admin that is no superuser must give back the rights that it has borrowed.
SELECT 'right', rolname, 'MEMBER', other::regrole FROM pg_roles, unnest(:'roles'::oid[]) other
WHERE rolname = :'admin' AND NOT rolsuper AND pg_has_role(oid, other, 'USAGE');
