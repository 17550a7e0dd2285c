-- Edge values for types_schema.sql. @base keeps the keys of one load apart from those of the next.
SET SESSION sql_mode = '', time_zone = '+00:00';
INSERT INTO integers VALUES
  (@base + 1, -128, 0, -32768, 0, -8388608, 0, -2147483648, 0, -9223372036854775808, 0, 0, 0, 1901, 0, 0, 0, 0),
  (@base + 2, 127, 255, 32767, 65535, 8388607, 16777215, 2147483647, 4294967295, 9223372036854775807,
   18446744073709551615, 42, 1, 2155, 1, 31, 2049, 18446744073709551615),
  (@base + 3, -1, 128, -1, 32768, -1, 8388608, -1, 2147483648, -1, 9223372036854775808, 7, 1, 2024, 1, 1, 256, 258);
INSERT INTO integers (id) VALUES (@base + 4);
INSERT INTO reals VALUES
  (@base + 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
  (@base + 2, 1.5, 12.25, 0.1, 0.30000000000000004e0, 12.5, 9999999999, 9999999999.99, 0.999999999,
   999999999999999999, 99999999999999999999999999999999999.999999999999999999999999999999, 1000000000.0000000001),
  (@base + 3, -3.4e38, -0.5, 1e-7, -1.7976931348623157e308, 0.001, -1, -1.28, -0.000000001, -128,
   -0.000000000000000000000000000001, 0.0000000128),
  (@base + 4, 0.001, 1024, 12345678, 1e7, 9999999, 128, 327.68, 0.5, 255, -12345678901234567890.5, 1),
  (@base + 5, 1e-5, 1, 9999999.5, 2.2250738585072014e-308, 100, -129, -327.68, -0.5, -256, 1, 2);
INSERT INTO reals (id) VALUES (@base + 6);
INSERT INTO times VALUES
  (@base + 1, '1970-01-01', '00:00:00', '00:00:00.01', '00:00:00.001', '00:00:00.000001', '1970-01-01 00:00:00',
   '1970-01-01 00:00:00.1', '1969-12-31 23:59:59.999', '1969-12-31 23:59:59.9999', '1969-12-31 23:59:59.999999',
   '1970-01-01 00:00:01', '1970-01-01 00:00:01.10', '1970-01-01 00:00:01.000', '1970-01-01 00:00:01.000001'),
  (@base + 2, '9999-12-31', '23:59:59', '12:00:00.50', '23:59:59.999', '23:59:59.999999', '2261-12-31 23:59:59',
   '2024-02-29 12:00:00', '2024-02-29 12:00:00.120', '2024-02-29 12:00:00.1234', '2024-02-29 12:00:00.123450',
   '2038-01-19 03:14:07', '2024-02-29 12:00:00', '2024-02-29 12:00:00.120', '2038-01-19 03:14:07.999999');
INSERT INTO times (id, d, dt) VALUES (@base + 3, '1000-01-01', '1700-03-01 00:00:00');
INSERT INTO times (id, d) VALUES (@base + 4, '0042-03-04');
INSERT INTO zero_dates VALUES
  (@base + 1, 0, 0, 0, 0, 0, 0, 0, 0, 0),
  (@base + 2, '2017-00-00', '2017-06-00 01:02:03', 0, '2017-06-00', '2017-00-05 01:02:03', 0, '2017-00-00', 0, 0);
INSERT INTO texts VALUES
  (@base + 1, '', '', '', '', '', '', '', '', '', '', '', '', '', '', '', 'red', ''),
  (@base + 2, 'ab ', '넓은 ', 'q"b\\s/ ', CONCAT(REPEAT('long ', 55), '😀'), CONCAT('c', CHAR(0, 1, 8, 9, 10, 12, 13, 31, 127)),
   'é€\0', '문 앞에', REPEAT('x"', 200), 'café ÿ', 'abc', 'Ωmega', 'Привет', '汉字', 'a😀', 'Bin', 'it''s', 'x,z'),
  (@base + 3, 'a', 'a', 'a', 'a', 'a', 'a', 'a', 'a', 'a', 'a', 'a', 'a', 'a', 'a', 'a', 'pâle', 'x,y,z');
INSERT INTO texts (id, e) VALUES (@base + 4, 'a,b');
INSERT INTO binaries VALUES
  (@base + 1, '', '', '', '', '', ''),
  (@base + 2, X'FF00', X'FBFF0000', X'00', X'FFFE', X'FBEFBE', REPEAT(X'00FF7F', 100));
INSERT INTO binaries (id) VALUES (@base + 3);
INSERT INTO documents VALUES
  (@base + 1, '{"b": [1, -2, 70000, 5000000000, 18446744073709551615, true, false, null], "aa": {"x": "q\\"\\\\\\n\\u0001/é😀"}}'),
  (@base + 2, '[]'), (@base + 3, '{}'), (@base + 4, 'null'), (@base + 5, '"text"'), (@base + 6, '12'),
  (@base + 7, '[1.5, -0.25, 100.0, 0.001]'), (@base + 8, NULL),
  (@base + 9, JSON_OBJECT('pad', REPEAT('y', 70000), 'n', 100000, 'list', JSON_ARRAY(1, 'a')));
INSERT INTO shapes VALUES
  (@base + 1, POINT(1.5, -2), ST_GeomFromText('POINT(37.5 127)', 4326), ST_GeomFromText('POINT(1 1)', 3857),
   ST_GeomFromText('LINESTRING(0 0,1 1)'), ST_GeomFromText('POLYGON((0 0,1 0,1 1,0 0))'),
   ST_GeomFromText('MULTIPOINT(1 1,2 2)'), ST_GeomFromText('MULTILINESTRING((0 0,1 1))'),
   ST_GeomFromText('MULTIPOLYGON(((0 0,1 0,1 1,0 0)))'), ST_GeomFromText('GEOMETRYCOLLECTION EMPTY'));
INSERT INTO shapes (id) VALUES (@base + 2);
INSERT INTO defaults (id) VALUES (@base + 1);
INSERT INTO defaults (id, i, bu, f, d, m, v, e, s, b1, b8, flag, y, da, t, dt, ts, dnow, tnow, vb, x)
  VALUES (@base + 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
          NULL, NULL, NULL, NULL);
