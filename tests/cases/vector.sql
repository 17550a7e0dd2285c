-- A VECTOR is its floats, and does not disturb the character sets of the columns after it.
CREATE DATABASE vector; USE vector;
CREATE TABLE embeddings (id INT PRIMARY KEY, v VECTOR(3), name VARCHAR(9) CHARSET latin1, w VECTOR);
INSERT INTO embeddings VALUES (1, STRING_TO_VECTOR('[0.1, -2, 3e38]'), 'é', NULL);
UPDATE embeddings SET w = STRING_TO_VECTOR('[1]'), v = STRING_TO_VECTOR('[7, 8]');
