CREATE ROLE billing;
CREATE ROLE viewer;
GRANT ALL ON SCHEMA public TO billing;
SET ROLE billing;
CREATE TABLE invoices (id int);
