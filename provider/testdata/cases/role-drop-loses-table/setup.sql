CREATE ROLE worker LOGIN PASSWORD 'throwaway-Secret-0';
CREATE DATABASE shop;
