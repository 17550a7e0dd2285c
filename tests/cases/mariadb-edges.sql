-- Clauses that do nothing change nothing, a two-phase ALTER counts once, and modes change types.
CREATE DATABASE mariadb_edges; USE mariadb_edges;
CREATE TABLE t (id INT PRIMARY KEY, b INT, c INT, z INT) CHARSET latin1;
ALTER TABLE t COLLATE DEFAULT, ADD t.s CHAR(2);
SET SESSION binlog_alter_two_phase = ON;
ALTER TABLE t CHANGE b c INT, CHANGE c b INT;
SET SESSION binlog_alter_two_phase = OFF;
ALTER TABLE t ADD COLUMN IF NOT EXISTS z INT, DROP COLUMN z;
ALTER TABLE t ALTER COLUMN IF EXISTS absent SET DEFAULT 1;
RENAME TABLE IF EXISTS absent TO t;
INSERT INTO t (id, b, c, s) VALUES (1, 20, 30, 'é');
ALTER TABLE t ADD later INT;
CREATE TABLE stays (room INT, s DATE, e DATE, PERIOD FOR p (s, e), PRIMARY KEY (room, p WITHOUT OVERLAPS));
INSERT INTO stays VALUES (1, '2020-01-01', '2020-01-02');
SET SESSION sql_mode = 'ORACLE';
CREATE TABLE oracle (id INT PRIMARY KEY, timed DATE, plain mariadb_schema.date);
SET SESSION sql_mode = DEFAULT;
INSERT INTO oracle VALUES (1, '2020-01-02 03:04:05', '2020-01-02');
