CREATE ROLE app LOGIN PASSWORD 'throwaway-Secret-0';
GRANT service_admin TO app;
CREATE TABLE t (id int);
ALTER TABLE t OWNER TO app;
GRANT CREATE ON SCHEMA public TO app;
CREATE TABLE common AS SELECT 42;
ALTER TABLE common OWNER TO service_admin;
