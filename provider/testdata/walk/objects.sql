-- The unmanaged objects of one database, as key, schema, part, name and, if it runs with its owner's rights, owner.
SET search_path = pg_catalog;
SELECT oid AS database FROM pg_database WHERE datname = current_database() \gset

WITH schemas AS (SELECT oid, nspname FROM pg_namespace WHERE nspname ~ '^(barn|yard)'),
objects (class, id, schema, acl, runs_as) AS (
  SELECT c.tableoid, c.oid, nspname, relacl, CASE relkind WHEN 'v' THEN relowner END
  FROM pg_class c JOIN schemas s ON s.oid = relnamespace WHERE relkind IN ('r', 'v')
  UNION ALL SELECT p.tableoid, p.oid, nspname, proacl, CASE WHEN prosecdef THEN proowner END
  FROM pg_proc p JOIN schemas s ON s.oid = pronamespace WHERE proname <> 'weigh'
  UNION ALL SELECT p.tableoid, p.oid, nspname, NULL, NULL
  FROM pg_policy p JOIN pg_class c ON c.oid = polrelid JOIN schemas s ON s.oid = relnamespace
  UNION ALL SELECT tableoid, oid, '', NULL, NULL FROM pg_extension
  UNION ALL SELECT tableoid, oid, '', NULL, NULL FROM pg_event_trigger WHERE evtenabled = 'O')
SELECT 'object', concat_ws('/', :database, class, id, part), schema, part, pg_describe_object(class, id, 0), runs_as::regrole
FROM objects, LATERAL (SELECT '' UNION SELECT 'the auditor''s privileges on ' FROM aclexplode(acl) WHERE grantee = 'auditor'::regrole) parts (part);

SELECT format($$SELECT 'object', '%s/%s/' || id, %L, format('row %%s of ', id), %L, '' FROM %4$s$$, :database, oid, relnamespace::regnamespace, oid::regclass)
FROM pg_class WHERE relname IN ('apples', 'ledger') \gexec

-- The index is managed, but it may only give way to another one.
SELECT DISTINCT 'object', 'unique', 'yard', 'the unique index of ', 'yard.ledger', '' FROM pg_index WHERE indrelid = to_regclass('yard.ledger') AND indisunique AND indisvalid;
