-- Labels are in the column's character set, whether written as text, as bytes, or beyond what it holds.
-- CONVERT TO keeps a label's bytes, and so changes its text.
CREATE DATABASE wide_labels; USE wide_labels;
SET SESSION sql_mode = '';
CREATE TABLE moods (id INT PRIMARY KEY, face ENUM('😀', 'plain'), raw ENUM(X'E9', b'1000001') CHARSET latin1, lost SET('汉', 'b') CHARSET latin1);
INSERT INTO moods VALUES (1, 1, 1, 1), (2, 2, 2, 3);
CREATE TABLE towns (id INT PRIMARY KEY, name ENUM('Orléans', '北京'), far SET('Orléans') CHARSET gbk) CHARSET utf8mb4;
ALTER TABLE towns CONVERT TO CHARACTER SET latin1;
INSERT INTO towns VALUES (1, 1, 1), (2, 2, 0);
ALTER TABLE towns DROP far, CONVERT TO CHARACTER SET utf8mb4;
INSERT INTO towns VALUES (3, 1), (4, 2);
