CREATE ROLE member LOGIN PASSWORD 'throwaway-Secret-0';
CREATE TABLE pay AS SELECT 42 AS amount;
