-- MariaDB's own types, compressed columns and hidden hash columns give what SELECT shows.
CREATE DATABASE mariadb_types; USE mariadb_types;
CREATE TABLE hosts (id INT PRIMARY KEY, u UUID DEFAULT uuid(), p POINT, four INET4, six INET6, j JSON, n VARCHAR(9) CHARSET latin1);
INSERT INTO hosts VALUES (1, '123e4567-e89b-12d3-a456-426655440000', POINT(1, 2), '10.0.0.0', '2001:db8::ff00:42:0', '{"a": 1}', 'é');
INSERT INTO hosts (id, u, four, six) VALUES (2, 'f81d4fae-7dec-41d0-a765-00a0c91e6bf6', '0.0.0.0', '::ffff:1.2.3.4'), (3, '00000000-0000-0000-0000-000000000000', '255.1.2.3', '::');
INSERT INTO hosts (id, six) VALUES (4, '1:0:2:3:4:5:6:7'), (5, '::1'), (6, '1::'), (7, '::1.2.3.4');
CREATE TABLE packed (id INT PRIMARY KEY, v VARCHAR(255) COMPRESSED CHARSET latin1, t TEXT COMPRESSED, b BLOB COMPRESSED=zlib);
INSERT INTO packed VALUES (1, 'é', '', X'00'), (2, REPEAT('é', 255), REPEAT('汉', 900), REPEAT(X'FF00', 900));
SET SESSION column_compression_zlib_wrap = ON;
UPDATE packed SET t = REPEAT('wrapped', 99);
CREATE TABLE notes (id INT PRIMARY KEY, body TEXT, UNIQUE (body));
INSERT INTO notes VALUES (1, 'once');
UPDATE notes SET body = 'twice';
