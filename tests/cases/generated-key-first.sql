-- A column placed FIRST goes after a generated invisible primary key, and before a visible one.
CREATE DATABASE generated_key_first; USE generated_key_first;
SET SESSION sql_generate_invisible_primary_key = ON;
CREATE TABLE counts (b BIGINT UNSIGNED);
ALTER TABLE counts ADD c BIGINT UNSIGNED FIRST;
INSERT INTO counts (c, b) VALUES (77, 88);
ALTER TABLE counts MODIFY b BIGINT UNSIGNED FIRST, ALTER my_row_id SET VISIBLE;
INSERT INTO counts (c, b) VALUES (55, 66);
ALTER TABLE counts ADD d BIGINT UNSIGNED FIRST;
INSERT INTO counts (d, c, b) VALUES (22, 33, 44);
