"""binwake beside Debezium and mysqlbinlog, on one workload, in one run."""
