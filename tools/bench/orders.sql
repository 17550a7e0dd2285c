-- The workload: orders of 12 columns, 100 to a transaction. Set @transactions first.
CREATE DATABASE shop;
USE shop;
CREATE TABLE orders (
  id BIGINT NOT NULL PRIMARY KEY,
  customer_id INT NOT NULL,
  status ENUM('new', 'paid', 'shipped', 'cancelled') NOT NULL,
  quantity SMALLINT NOT NULL,
  total DECIMAL(12,2) NOT NULL,
  weight DOUBLE,
  email VARCHAR(120) NOT NULL,
  note VARCHAR(255),
  attributes JSON,
  ship_on DATE,
  created_at DATETIME(6) NOT NULL,
  updated_at TIMESTAMP(3) NULL
) DEFAULT CHARSET = utf8mb4;

-- The helpers stay out of the binlog.
SET SESSION sql_log_bin = 0;
CREATE DATABASE util;
CREATE TABLE util.n (i INT PRIMARY KEY);
INSERT INTO util.n
  WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 100) SELECT i FROM s;
DELIMITER //
CREATE PROCEDURE util.fill(transactions INT)
BEGIN
  DECLARE t INT DEFAULT 0;
  WHILE t < transactions DO
    INSERT INTO shop.orders
    SELECT
      k, CRC32(k) % 100000, 1 + k % 4, 1 + k % 9, (CRC32(k + 1) % 1000000) / 100,
      (CRC32(k + 2) % 100000) / 7e0, CONCAT(LEFT(SHA2(k, 256), 12), '@example.com'),
      IF(k % 5 = 0, NULL,
         CONCAT('Leave at the "side" door, 문 앞에 두세요 ', LEFT(SHA2(k + 1, 256), 40))),
      JSON_OBJECT('gift', k % 2 = 0, 'channel', ELT(1 + k % 3, 'web', 'app', 'store'),
                  'tags', JSON_ARRAY(k % 7, k % 11)),
      '2024-01-01' + INTERVAL k % 700 DAY, '2024-01-01' + INTERVAL k * 1000003 MICROSECOND,
      '2024-01-01' + INTERVAL k SECOND
    FROM (SELECT t * 100 + i AS k FROM util.n) numbered;
    SET t = t + 1;
  END WHILE;
END//
DELIMITER ;
SET SESSION sql_log_bin = 1;
CALL util.fill(@transactions);
