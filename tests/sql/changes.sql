-- Each kind of change, and the everyday DDL.
CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, secret CHAR(3));
CREATE TABLE pairs (a VARCHAR(10), b BIGINT, at DATETIME, amount DECIMAL(5,2), note TEXT, PRIMARY KEY (b, a, at, amount));
CREATE TABLE keyless (n INT, note VARCHAR(10));
CREATE TABLE uniques (n INT NOT NULL, m INT, UNIQUE KEY by_m (m), UNIQUE KEY by_n (n));
INSERT INTO people VALUES (1, 'Ada', 'x'), (2, 'Bo', 'y'), (3, 'Cy', NULL);
UPDATE people SET name = CONCAT(name, '!') WHERE id < 3;
UPDATE people SET id = 30 WHERE id = 3;
DELETE FROM people WHERE id = 2;
BEGIN;
INSERT INTO pairs VALUES ('k "é"\\', 1, '2020-01-02 03:04:05', 1.5, 'one');
INSERT INTO keyless VALUES (1, 'a'), (2, 'b');
UPDATE pairs SET a = 'moved';
UPDATE keyless SET n = 3 WHERE n = 1;
DELETE FROM keyless WHERE n = 2;
COMMIT;
INSERT INTO uniques VALUES (1, 2);
ALTER TABLE people ADD COLUMN age TINYINT UNSIGNED NOT NULL DEFAULT 3 AFTER id, ADD INDEX by_name (name);
INSERT INTO people (id, name) VALUES (4, 'Di');
ALTER TABLE people MODIFY name VARCHAR(40) CHARACTER SET latin1 FIRST;
ALTER TABLE people CHANGE age years INT, DROP COLUMN secret;
ALTER TABLE people RENAME COLUMN years TO span;
ALTER TABLE people ALTER COLUMN span SET DEFAULT 9;
INSERT INTO people (id, name) VALUES (5, 'Éa');
CREATE INDEX by_span ON people (span);
DROP INDEX by_span ON people;
ALTER TABLE keyless ADD PRIMARY KEY (n);
INSERT INTO keyless VALUES (7, 'keyed');
CREATE TABLE copy LIKE people;
RENAME TABLE copy TO other, people TO copy;
ALTER TABLE other RENAME TO people;
INSERT INTO people (id, name) VALUES (6, 'Fay');
TRUNCATE TABLE copy;
CREATE VIEW names AS SELECT name FROM people;
ANALYZE TABLE people;
DROP TABLE copy, uniques;
CREATE TABLE synonyms (
  id SERIAL, a INTEGER, b INT8 UNSIGNED, c DEC(5,1), d DOUBLE PRECISION, e CHARACTER VARYING(5), f NCHAR(2),
  g NATIONAL VARCHAR(3), h LONG, i CHAR(2) BINARY, j FIXED, k INT SIGNED, l BIT, m CHAR, n BINARY, o TEXT(100),
  p MIDDLEINT, q FLOAT, r FLOAT8, s LONG VARBINARY, t INT UNIQUE, u VARCHAR(3) COLLATE latin1_bin
) DEFAULT CHARSET = latin1 COMMENT 'many names';
INSERT INTO synonyms VALUES (1, 1, 2, 3.5, 4.5, 'e', 'é', 'g', 'h', 'i', 1, -1, 1, 'm', 'n', 'o', -2, 1.5, 2.5, 's', 1, 'é');
