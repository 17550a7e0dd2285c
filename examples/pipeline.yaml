# yaml-language-server: $schema=../docs/pipeline.schema.json
#
# Streams the database shop into the topics shop.shop.TABLE. Each key is a flag of binwake run.
#   DB_PASSWORD=... binwake run pipeline.yaml
#   DB_PASSWORD=... binwake serve pipeline.yaml
name: shop
source: mysql://cdc:${DB_PASSWORD}@127.0.0.1:3306/shop
# For a replica in place of topics: mysql://writer:${REPLICA_PASSWORD}@db2
to: kafka://127.0.0.1:9092
mask: [shop.customers.email]
