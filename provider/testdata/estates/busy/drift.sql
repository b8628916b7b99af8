-- What the application adds once Terraform has made the objects that it needs.
ALTER TABLE report OWNER TO departed;
CREATE DOMAIN kinds.kind AS text;
ALTER TABLE hot ADD COLUMN label citext, ADD COLUMN kind kinds.kind;
CREATE TRIGGER audit AFTER UPDATE ON hot EXECUTE FUNCTION audit();
