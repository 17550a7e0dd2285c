-- Labels pass through the connection's character set, and are raw bytes if that is binary.
CREATE DATABASE connection_charset; USE connection_charset;
SET SESSION sql_mode = '', character_set_connection = latin1;
CREATE TABLE narrowed (id INT PRIMARY KEY, e ENUM('é', '日') CHARSET utf8mb4);
SET SESSION character_set_client = binary, character_set_connection = binary;
CREATE TABLE bytes (id INT PRIMARY KEY, e ENUM('é', '€') CHARSET latin1);
SET NAMES utf8mb4;
INSERT INTO narrowed VALUES (1, 1), (2, 2);
INSERT INTO bytes VALUES (1, 1), (2, 2);
