CREATE ROLE visitor LOGIN PASSWORD 'throwaway-Secret-0';
CREATE DATABASE shop;
\c shop
CREATE FUNCTION whoami() RETURNS text SECURITY DEFINER LANGUAGE sql AS 'SELECT current_user::text';
ALTER FUNCTION whoami OWNER TO leaver;
