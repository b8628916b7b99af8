SELECT format('CREATE ROLE app%s LOGIN', n), format('GRANT rds_iam TO app%s', n) FROM generate_series(0, 5) n \gexec
