-- What an application's own migrations would have made.
CREATE ROLE grower;
CREATE DATABASE shop;
CREATE EXTENSION postgres_fdw;
GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO PUBLIC;
CREATE TABLE crates (id int PRIMARY KEY);
\connect shop
CREATE SCHEMA sales AUTHORIZATION grower;
SET ROLE grower;
CREATE TABLE sales.apples (id int PRIMARY KEY, kind text);
CREATE TABLE sales.pears (id int PRIMARY KEY, kind text);
CREATE TABLE sales.picks (day int, kind text) PARTITION BY RANGE (day);
CREATE TABLE sales.early PARTITION OF sales.picks FOR VALUES FROM (0) TO (10);
CREATE TABLE sales.late PARTITION OF sales.picks FOR VALUES FROM (10) TO (20);
