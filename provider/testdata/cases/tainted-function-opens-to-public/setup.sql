CREATE ROLE visitor LOGIN PASSWORD 'throwaway-Secret-0';
