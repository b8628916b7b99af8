CREATE ROLE keeper;
CREATE ROLE heir;
CREATE DATABASE shop OWNER keeper;
\connect shop
CREATE TABLE hot (id int, tags int[]);
CREATE TABLE report (id int);
CREATE TABLE picks (id int) PARTITION BY RANGE (id);
CREATE TABLE early PARTITION OF picks FOR VALUES FROM (0) TO (10);
CREATE TABLE late PARTITION OF picks FOR VALUES FROM (10) TO (20);
ALTER TABLE picks OWNER TO keeper;
ALTER TABLE early OWNER TO keeper;
ALTER TABLE late OWNER TO keeper;
