#include "config/connect/key_table.h"

#include <fnmatch.h>

#include <array>

#include "base/text.h"

namespace binwake::config {
namespace {

using enum Key::Class;

constexpr std::string_view kJava = "names a Java class, which binwake cannot load";
constexpr std::string_view kTlsVersions =
    "cannot be chosen: TLS 1.2 and 1.3 are offered, and the server picks";
constexpr std::string_view kUsualTlsVersions =
    "TLSv1.2,TLSv1.3 TLSv1.3,TLSv1.2 TLSv1.2 TLSv1.2,TLSv1.1,TLSv1 TLSv1,TLSv1.1,TLSv1.2";

constexpr auto kConnection = std::to_array<Key>({
    {"name topic.prefix", kWorks, "Required. Together they key the offset"},
    {"connector.class", kWorks,
     "`io.debezium.connector.mysql.MySqlConnector` or "
     "`io.debezium.connector.mariadb.MariaDbConnector`. It picks the events' shape; either reads "
     "either server"},
    {"database.hostname", kWorks,
     "Required. `host`, `host:port`, or [several](failover.md#several-servers)"},
    {"database.port", kWorks, "3306"},
    {"database.user database.password", kWorks, "The user is required"},
    {"database.server.id", kWorks, "Required, and unique among the server's replicas"},
    {"database.ssl.mode", kWorks,
     "`preferred`, `disabled`, `required`, `verify_ca`, `verify_identity`; or MariaDB's `disable`, "
     "`trust`, `verify-ca`, `verify-full`"},
    {"database.ssl.truststore database.ssl.truststore.password database.ssl.keystore "
     "database.ssl.keystore.password",
     kWorks, "[Stores](security.md#stores)"},
    {"database.initial.statements", kWorks, "Run at each login. Separated by `;`"},
    {"connect.timeout.ms database.query.timeout.ms", kWorks, "30000, 600000"},
    {"errors.max.retries", kWorks, "-1, for no limit: failed reconnects in a row"},
    {"config.providers config.providers.* secrets.directory", kWorks,
     "[Config providers](security.md#config-providers)"},
    {"connect.keep.alive connect.keep.alive.* connection.validation.timeout.ms "
     "use.nongraceful.disconnect binlog.net.* retriable.restart.connector.wait.ms errors.retry.* "
     "config.action.reload",
     kNoMeaning, "binwake watches its connections and reconnects by itself"},
    {"database.server.id.offset database.jdbc.driver database.dbname", kNoMeaning,
     "There is one task, and no JDBC"},
    {"database.protocol", kRefused,
     "picks a JDBC driver, and binwake has none. For failover, list the servers in "
     "database.hostname",
     "jdbc:mysql jdbc:mariadb"},
});

constexpr auto kJdbc = std::to_array<Key>({
    {"sslMode useSSL requireSSL verifyServerCertificate", kWorks,
     "They count where `database.ssl.mode` is not set. `useSSL=false` leaves it at `preferred`"},
    {"trustCertificateKeyStoreUrl trustCertificateKeyStorePassword clientCertificateKeyStoreUrl "
     "clientCertificateKeyStorePassword",
     kWorks, "They count where `database.ssl.truststore` or `database.ssl.keystore` is not set"},
    {"connectionTimeZone serverTimezone forceConnectionTimeZoneToSession preserveInstants "
     "useLegacyDatetimeCode useJDBCCompliantTimezoneShift timezone",
     kNoMeaning, "A `TIMESTAMP` is read in UTC, whatever the server's zone"},
    {"allowPublicKeyRetrieval", kNoMeaning, "Without TLS, the server's key is always asked for"},
    {"characterEncoding characterSetResults connectionCollation useUnicode zeroDateTimeBehavior "
     "tinyInt1isBit yearIsDateType",
     kNoMeaning, "Values are read as the server holds them"},
    {"trustCertificateKeyStoreType clientCertificateKeyStoreType", kNoMeaning,
     "A store's bytes tell its type"},
    {"autoReconnect connectTimeout socketTimeout tcpKeepAlive useCompression useCursorFetch "
     "useInformationSchema nullCatalogMeansCurrent allowMultiQueries maxAllowedPacket "
     "netTimeoutForStreamingResults sessionVariables",
     kNoMeaning, "There is no JDBC"},
    {"enabledTLSProtocols tlsVersions", kRefused, kTlsVersions, kUsualTlsVersions},
    {"enabledSSLCipherSuites tlsCiphersuites", kRefused,
     "cannot be chosen here; limit them on the server"},
    {"serverSslCert trustStore keyStore", kRefused,
     "is not read; database.ssl.truststore and database.ssl.keystore are"},
    {"socketFactory authenticationPlugins defaultAuthenticationPlugin wrapperPlugins", kRefused,
     kJava},
});

constexpr auto kCapture = std::to_array<Key>({
    {"database.include.list database.exclude.list table.include.list table.exclude.list "
     "column.include.list column.exclude.list",
     kWorks,
     "Java regular expressions with commas between them, which match a whole `db`, `db.table` or "
     "`db.table.column` in any case"},
    {"table.ignore.builtin", kWorks, "`true`"},
    {"message.key.columns", kWorks, "`db.table:column,column;db.other:column`"},
    {"skipped.operations", kWorks, "`none`, or any of `c,u,d,t`. Debezium's default is `t`"},
    {"foreign.key.cascades", kWorks,
     "`publish`, `ignore`: the rows that a foreign key deletes or updates, which MySQL before 9.6 "
     "does not log"},
    {"ddl.removed.rows", kWorks,
     "No default; `delete`, `keep`: the published rows that TRUNCATE, a re-created or swapped "
     "table, or a partition operation removes. Without it, a new connector deletes them, but "
     "stops and asks at DROP PARTITION. One that was taken over stops and asks at each"},
    {"skip.messages.without.change", kWorks, "`false`"},
    {"gtid.source.includes gtid.source.excludes gtid.source.filter.dml.events", kWorks,
     "For a [multi-source replica](failover.md#several-servers)"},
    {"event.processing.failure.handling.mode event.deserialization.failure.handling.mode "
     "event.converting.failure.handling.mode inconsistent.schema.handling.mode errors.tolerance",
     kWorks, "[Skipping](operations.md#skipping)"},
    {"errors.log.* guardrail.collections.limit.action gtid.new.channel.position", kNoMeaning,
     "Each skip is logged; there is no guardrail; a new source is read from its start"},
    {"gtid.ignore.on.recovery", kRefused,
     "would go by file positions where GTIDs are safer. To move the offset, use binwake offsets "
     "set, or PATCH /connectors/NAME/offsets under serve",
     "false"},
    {"guardrail.collections.max", kRefused,
     "is not enforced. Limit the tables with table.include.list", "0"},
    {"initial_state", kRefused, "is for a cluster, and binwake run starts at once", "RUNNING"},
});

constexpr auto kSnapshot = std::to_array<Key>({
    {"snapshot.mode snapshot.mode.configuration.based.*", kWorks,
     "`initial`; [all modes](snapshots.md#modes) but `custom`"},
    {"snapshot.locking.mode snapshot.lock.timeout.ms", kWorks,
     "`minimal`, 10000: [locks](snapshots.md#locks)"},
    {"snapshot.max.threads", kWorks, "1, at most 64: connections that read rows"},
    {"snapshot.fetch.size incremental.snapshot.chunk.size", kWorks,
     "10000, 1024: rows in a chunk. Wide rows get smaller chunks"},
    {"snapshot.max.rows.per.second", kWorks,
     "0, for no limit. For all threads together, in every kind of snapshot"},
    {"snapshot.include.collection.list snapshot.select.statement.overrides "
     "snapshot.select.statement.overrides.*",
     kWorks, "[Choosing rows](snapshots.md#choosing-rows)"},
    {"snapshot.tables.order.by.row.count", kWorks,
     "`disabled`, `ascending`, `descending`; by the server's estimates"},
    {"snapshot.new.tables", kWorks,
     "`parallel`, `off`: [new tables](snapshots.md#new-tables). The default is `off` if "
     "`snapshot.mode` publishes no rows"},
    {"snapshot.delay.ms streaming.delay.ms", kWorks,
     "0. Before a full snapshot, and after one that the stream waited for"},
    {"signal.enabled.channels signal.data.collection signal.file signal.kafka.topic "
     "signal.kafka.groupId signal.consumer.group.id read.only",
     kWorks, "[Signals](signals.md#signals)"},
    {"notification.enabled.channels notification.sink.topic.name", kWorks,
     "[Notifications](signals.md#notifications)"},
    {"notification.http.* signal.poll.* signal.emit.* signal.kafka.poll.* incremental.snapshot.* "
     "snapshot.max.threads.multiplier legacy.snapshot.max.threads query.fetch.size "
     "min.row.count.to.stream.results",
     kNoMeaning, "They tune Debezium's way of reading, and binwake has its own"},
    {"snapshot.query.mode", kRefused, kJava, "select_all"},
    {"snapshot.*.custom.name", kRefused, kJava},
});

constexpr auto kRecords = std::to_array<Key>({
    {"debezium.version", kWorks,
     "`3.7`; `3.0` to `3.6`, `2.7`, `1.9`: [whose events](compatibility.md#earlier-releases) the "
     "consumers expect"},
    {"key.converter value.converter header.converter", kWorks,
     "`org.apache.kafka.connect.json.JsonConverter`, [Avro](avro.md), or "
     "[another](transforms.md#converters)"},
    {"key.converter.schemas.enable value.converter.schemas.enable", kWorks, "`true`"},
    {"key.converter.replace.null.with.default value.converter.replace.null.with.default", kWorks,
     "NULL stays NULL unless this is `true`: [exact values](events.md#exact-values)"},
    {"key.converter.decimal.format value.converter.decimal.format", kWorks, "`BASE64`, `NUMERIC`"},
    {"value.handling.mode", kWorks,
     "`debezium`, or `readable` for the values that `tail` prints, in place of the modes below"},
    {"decimal.handling.mode", kWorks,
     "`precise`, `double`, `string`. [Events](events.md) says what each mode gives"},
    {"bigint.unsigned.handling.mode", kWorks, "An exact int64 unless it is set; `long`, `precise`"},
    {"boolean.handling.mode", kWorks, "`exact`, `integer`, `nonzero`"},
    {"zero.date.handling.mode", kWorks, "`null`, `epoch`"},
    {"enum.label.handling.mode", kWorks, "`exact`, `printed`: [labels](events.md#labels)"},
    {"enable.time.adjuster", kWorks, "`false`"},
    {"key.republish.tables", kWorks,
     "Expressions for `db.table`: [keys that change](events.md#keys-that-change)"},
    {"binary.handling.mode", kWorks, "`bytes`, `base64`, `base64-url-safe`, `hex`"},
    {"time.precision.mode", kWorks,
     "`adaptive_time_microseconds`, `connect`, `microseconds`, `nanoseconds`, `isostring`, "
     "`structured`"},
    {"schema.name.adjustment.mode field.name.adjustment.mode", kWorks,
     "`none`, `avro`, `avro_unicode`"},
    {"sanitize.field.names", kWorks, "`false`. Debezium 1.x's way to say `avro` for fields"},
    {"tombstones.on.delete include.schema.changes extended.headers.enabled", kWorks, "`true`"},
    {"include.query include.schema.comments provide.transaction.metadata", kWorks, "`false`"},
    {"heartbeat.interval.ms", kWorks, "0, for none"},
    {"heartbeat.action.query", kWorks,
     "One statement, run at each heartbeat on the server that is being read, except during a full "
     "snapshot. A failure is a warning"},
    {"unavailable.value.placeholder", kWorks,
     "None: a row image that [leaves out a column](events.md#columns-that-a-row-image-leaves-out) "
     "stops the stream"},
    {"topic.delimiter topic.transaction", kWorks, "`.`, `transaction`"},
    {"transaction.topic", kWorks, "The whole name of that topic, as in Debezium 1.x"},
    {"topic.heartbeat.prefix heartbeat.topics.prefix topic.heartbeat.name", kWorks,
     "`__debezium-heartbeat` before `topic.prefix`, or a whole name"},
    {"topic.cache.size *.converter.schemas.cache.* openlineage.integration.*", kNoMeaning,
     "They size a cache, or serve a key that is refused"},
    {"openlineage.integration.enabled", kRefused, "asks for OpenLineage, which binwake lacks",
     "false"},
    {"source.struct.version", kRefused, "asks for the source block of Debezium 0.9", "v2"},
    {"post.processors", kRefused, kJava},
    {"transaction.metadata.factory", kRefused, kJava,
     "io.debezium.pipeline.txmetadata.DefaultTransactionMetadataFactory"},
    {"topic.naming.strategy", kWorks,
     "For [other topic names](events.md#topics): Debezium's `DefaultTopicNamingStrategy`, "
     "`SchemaTopicNamingStrategy` or `DefaultUnicodeTopicNamingStrategy`"},
    {"sourceinfo.struct.maker", kRefused, kJava,
     "io.debezium.connector.mysql.MySqlSourceInfoStructMaker "
     "io.debezium.connector.mariadb.MariaDbSourceInfoStructMaker"},
});

constexpr auto kReshaping = std::to_array<Key>({
    {"transforms transforms.* predicates predicates.*", kWorks, "[Transforms](transforms.md)"},
    {"column.truncate.to.* column.mask.with.* column.mask.hash.* column.propagate.source.type "
     "datatype.propagate.source.type converters",
     kWorks, "[Column rules](masking.md)"},
    {"column.rules.pending", kWorks, "The rules that [may match no column yet](masking.md#typos)"},
    {"column.rules.not.inherited", kWorks,
     "Expressions for the columns that [inherit no rule](masking.md#a-rule-follows-its-column)"},
    {"header.converter.schemas.enable header.converter.replace.null.with.default "
     "header.converter.decimal.format "
     "*.converter.delegate.converter.type *.converter.converter.encoding",
     kWorks, "[Converters](transforms.md#converters). A delegate's settings follow its key"},
});

constexpr auto kAvroConverters = std::to_array<Key>({
    {"schema.registry.url *.subject.name.strategy auto.register.schemas use.latest.version "
     "normalize.schemas connect.meta.data ignore.default.for.nullables",
     kWorks, "[Avro](avro.md)"},
    {"apicurio.registry.url apicurio.registry.as-confluent apicurio.registry.id-handler "
     "apicurio.registry.headers.enabled apicurio.registry.use-id apicurio.registry.auto-register "
     "apicurio.registry.find-latest apicurio.registry.artifact-resolver-strategy "
     "apicurio.registry.artifact.group-id apicurio.registry.url.version "
     "apicurio.auth.username apicurio.auth.password apicurio.registry.auth.username "
     "apicurio.registry.auth.password apicurio.registry.request.ssl.*store.location "
     "apicurio.registry.request.ssl.*.password",
     kWorks, "[Avro](avro.md), with Apicurio's classes"},
    {"apicurio.use-id", kNoMeaning, "Apicurio ignores it too. It reads `apicurio.registry.use-id`"},
    {"enhanced.avro.schema.support allow.optional.map.keys discard.type.doc.default "
     "flatten.singleton.unions generalized.sum.type.support avro.remove.java.properties "
     "avro.reflection.allow.null avro.use.logical.type.converters",
     kNoMeaning, "They are for types that Debezium's events do not have"},
    {"latest.compatibility.strict id.compatibility.strict latest.cache.* max.schemas.per.subject "
     "*.schema.id.deserializer execution.environment apicurio.registry.check-period-ms "
     "apicurio.registry.retry-* apicurio.registry.fault-tolerant-refresh "
     "apicurio.registry.auto-register.if-exists apicurio.registry.dereference-schema "
     "apicurio.registry.request.ssl.*store.type",
     kNoMeaning,
     "They tune Java's caches, retries and reading. The latest schema is always checked"},
    {"rule.*", kRefused,
     "is for a data contract's rules, such as field encryption, which binwake does not run. Hide "
     "such columns with column.exclude.list or a mask"},
    {"validation.rules.*", kRefused, "asks for a schema's checks, which binwake does not run",
     "DISABLED false"},
    {"use.schema.id use.schema.guid use.latest.with.metadata", kRefused,
     "picks the schema in a way that binwake lacks. Use use.latest.version", "-1"},
    {"*.schema.id.serializer", kRefused,
     "moves the schema's id, which binwake always writes in front of the data",
     "io.confluent.kafka.serializers.schema.id.PrefixSchemaIdSerializer"},
    {"context.name.strategy", kRefused,
     "names a Java class, which binwake cannot load. End schema.registry.url with /contexts/.NAME",
     "io.confluent.kafka.serializers.context.NullContextNameStrategy"},
    {"propagate.schema.tags schema.reflection schema.format", kRefused,
     "changes the schema in a way that binwake lacks", "false"},
    {"scrub.invalid.names", kRefused,
     "renames in Confluent's own way. Use field.name.adjustment.mode", "false"},
    {"apicurio.auth.* apicurio.registry.auth.*", kRefused,
     "asks for OAuth at the registry. Use apicurio.auth.username"},
    {"apicurio.registry.artifact.*", kRefused,
     "picks one artifact or version for all topics, which binwake does not do"},
    {"apicurio.registry.avro.encoding", kRefused, "asks for Avro's JSON form, which binwake lacks",
     "BINARY"},
    {"apicurio.*", kRefused, "is a setting of Apicurio's that binwake lacks"},
});

constexpr auto kRegistryClient = std::to_array<Key>({
    {"basic.auth.credentials.source basic.auth.user.info bearer.auth.credentials.source "
     "bearer.auth.token bearer.auth.logical.cluster bearer.auth.identity.pool.id",
     kWorks, "[Avro](avro.md#settings)"},
    {"ssl.truststore.location ssl.truststore.password ssl.truststore.certificates "
     "ssl.keystore.location ssl.keystore.password ssl.keystore.key ssl.keystore.certificate.chain "
     "ssl.key.password",
     kWorks, "[Stores](security.md#stores)"},
    {"http.connect.timeout.ms http.read.timeout.ms", kWorks,
     "5000. After a read has timed out, the next attempts wait longer, up to a minute"},
    {"max.retries retries.*.ms missing.*cache.* url.randomize use.apache.http.client "
     "ssl.protocol ssl.provider ssl.*store.type ssl.*manager.algorithm",
     kNoMeaning, "They tune Java's client"},
    {"bearer.auth.*", kRefused,
     "asks for OAuth at the registry. Use bearer.auth.token or basic.auth.user.info"},
    {"proxy.host proxy.port", kRefused, "asks for a proxy, and binwake connects directly", "-1"},
    {"request.header.*", kRefused, "adds a header, which binwake does not send"},
    {"ssl.endpoint.identification.algorithm", kRefused,
     "cannot be changed: the registry's name is always verified", "https"},
    {"ssl.enabled.protocols", kRefused, kTlsVersions, kUsualTlsVersions},
    {"ssl.*", kRefused, "cannot be chosen here; limit TLS on the registry"},
});

constexpr auto kFlow = std::to_array<Key>({
    {"max.batch.size", kWorks, "2048 records in a batch. A batch also ends at 256 KiB"},
    {"max.queue.size", kWorks, "8192 records that Kafka has not acknowledged"},
    {"max.queue.size.in.bytes", kWorks, "Their bytes: 16 MiB, also the most"},
    {"poll.interval.ms", kWorks,
     "500: how long a batch waits on a busy stream. An idle one sends at once"},
    {"offset.flush.interval.ms", kWorks, "1000, also the most: the time between checkpoints"},
    {"exactly.once.source.support exactly.once.support", kWorks,
     "[Exactly once](guarantees.md#exactly-once)"},
    {"kafka.loss.handling.mode", kWorks,
     "`fail`, `recover`, `ignore`: [loss in Kafka](kafka-loss.md)"},
    {"transaction.boundary transaction.boundary.interval.ms offset.flush.timeout.ms "
     "binlog.buffer.size poll.dispatch.interval.ms queue.provider.type "
     "executor.shutdown.timeout.ms memory.management.* ddl.parser.type "
     "resolve.create.table.like.schema custom.metric.tags custom.sanitize.pattern "
     "statistics.metrics.enabled",
     kNoMeaning, "They tune parts of Debezium that have no counterpart here"},
});

constexpr auto kState = std::to_array<Key>({
    {"topic.creation.*", kWorks,
     "As in Connect. Without them a topic gets the broker's defaults, and [enough "
     "replicas](configuration.md#topics)"},
    {"offset.storage.topic offset.storage.*", kWorks,
     "Created compacted, by `offset.storage.partitions` (25), `offset.storage.replication.factor` "
     "([3](configuration.md#topics)) and other topic settings"},
    {"offsets.storage.topic", kWorks,
     "The connector's own, on its producer's cluster. As in Connect, the worker's topic gets a "
     "copy, which counts while this one has no offset"},
    {"offset.storage.file.filename", kWorks,
     "A standalone worker's [file](state.md#debeziums-files)"},
    {"schema.history.internal", kWorks,
     "Debezium's class for a history in Kafka, [in a file or in memory](state.md#debeziums-files)"},
    {"schema.history.internal.kafka.topic schema.history.internal.kafka.replication.factor", kWorks,
     "Created with one partition and [3 replicas](configuration.md#topics), and kept for ever"},
    {"schema.history.internal.file.filename", kWorks, "For `FileSchemaHistory`"},
    {"schema.history.internal.store.only.captured.tables.ddl "
     "schema.history.internal.store.only.captured.databases.ddl "
     "schema.history.internal.skip.unparseable.ddl",
     kWorks, "`false`"},
    {"group.id status.storage.topic", kWorks,
     "They show whether Connect still runs the connector. The group also names its transactions"},
    {"schema.history.internal.name schema.history.internal.prefer.ddl "
     "schema.history.internal.memory.optimization schema.history.internal.kafka.recovery.* "
     "schema.history.internal.kafka.*.timeout.ms schema.history.internal.kafka.buffer.batch.size",
     kNoMeaning, "They tune Debezium's reading of the history"},
    {"offset.storage", kRefused, kJava,
     "org.apache.kafka.connect.storage.FileOffsetBackingStore "
     "org.apache.kafka.connect.storage.KafkaOffsetBackingStore"},
});

constexpr auto kWorker = std::to_array<Key>({
    {"listeners admin.listeners rest.host.name rest.port rest.advertised.host.name "
     "rest.advertised.port",
     kWorks, "`http://127.0.0.1:8083`: where [`serve`](serve.md) listens, and its name"},
    {"rest.auth.password.* rest.auth.token rest.auth.required listeners.https.ssl.*store.location "
     "listeners.https.ssl.*.password listeners.https.ssl.client.auth "
     "access.control.allow.origin rest.extension.classes",
     kWorks, "[Who may use the API](security.md#the-api), for `serve` and `run --listen`"},
    {"rest.allowed.paths rest.allowed.servers rest.public.providers "
     "connector.client.config.override.policy connector.client.config.override.allowlist",
     kWorks, "For `serve`: [what a connector may reach](security.md#what-a-connector-may-reach)"},
    {"rest.allowed.variables", kWorks,
     "For `serve`: the variables that a pipeline from the API may use for a secret"},
    {"rest.sample.enable", kWorks, "`false`: whether the [console](console.md) shows records"},
    {"config.storage.* status.storage.* session.timeout.ms", kWorks,
     "For a [cluster](cluster.md). A session is 6000"},
    {"topic.tracking.enable topic.tracking.allow.reset", kWorks, "`true`. For `serve`"},
    {"tasks.max tasks.max.enforce plugin.path plugin.discovery *.plugin.version "
     "task.shutdown.graceful.timeout.ms topic.tracking.* internal.*.converter* consumer.* "
     "driver.*",
     kNoMeaning,
     "There is one task, and no Java. `apply` and `compare` take their login from `consumer.*`"},
    {"listeners.https.ssl.enabled.protocols", kRefused, kTlsVersions, kUsualTlsVersions},
    {"listeners.https.ssl.cipher.suites", kRefused,
     "cannot be chosen here; put a proxy in front of the listener"},
    {"internal.topics.* listeners* rest.* access.control.* response.http.headers.config "
     "connect.protocol inter.worker.* scheduled.rebalance.max.delay.ms rebalance.timeout.ms "
     "worker.*sync.*",
     kNoMeaning, "Workers do not call each other, and have their own way to share connectors"},
});

constexpr auto kClient = std::to_array<Key>({
    {"bootstrap.servers", kWorks, "`host:port`, with commas"},
    {"security.protocol sasl.mechanism sasl.jaas.config sasl.username sasl.password "
     "sasl.login.callback.handler.class sasl.client.callback.handler.class "
     "sasl.oauthbearer.token.endpoint.url sasl.oauthbearer.client.credentials.client.id "
     "sasl.oauthbearer.client.credentials.client.secret sasl.oauthbearer.scope "
     "sasl.oauthbearer.header.urlencode",
     kWorks, "[Logins](security.md#kafka)"},
    {"ssl.truststore.location ssl.truststore.password ssl.truststore.certificates "
     "ssl.keystore.location ssl.keystore.password ssl.keystore.key ssl.keystore.certificate.chain "
     "ssl.key.password ssl.endpoint.identification.algorithm",
     kWorks, "[Stores](security.md#stores)"},
    {"client.id reconnect.backoff.ms reconnect.backoff.max.ms metadata.max.age.ms", kWorks,
     "As in Java"},
    {"batch.size linger.ms", kWorks,
     "For producers: 1000000, 0. While there is a backlog, a request may take 250 ms to fill"},
    {"compression.type max.request.size max.in.flight.requests.per.connection request.timeout.ms "
     "retry.backoff.ms delivery.timeout.ms transaction.timeout.ms buffer.memory",
     kWorks,
     "For producers. At most 5 requests are in flight and 16 MiB wait; delivery has no time-out "
     "unless one is set"},
    {"acks", kWorks, "Raised to `all`"},
    {"enable.idempotence retries max.block.ms", kNoMeaning,
     "Idempotence is always on, and an outage is waited out"},
    {"ssl.protocol ssl.client.auth ssl.truststore.type ssl.keystore.type ssl.provider "
     "ssl.keymanager.algorithm ssl.trustmanager.algorithm ssl.secure.random.implementation",
     kNoMeaning, "TLS is OpenSSL's, and a store's bytes tell its type"},
    {"sasl.login.refresh.* sasl.oauthbearer.allow.* sasl.login.*.ms sasl.oauthbearer.*.claim.name "
     "sasl.oauthbearer.expected.* sasl.oauthbearer.jwks.* sasl.oauthbearer.clock.skew.seconds "
     "sasl.kerberos.*",
     kNoMeaning,
     "A token is renewed after 80% of its life, and the broker judges it. `GSSAPI` is refused"},
    {"compression.*.level *.buffer.bytes bootstrap.resolve.* client.dns.lookup config.providers "
     "client.rack connections.max.idle.ms "
     "socket.connection.setup.* metadata.* metric.reporters metrics.* enable.metrics.push "
     "retry.backoff.max.ms session.timeout.ms max.poll.* *fetch.* group.id auto.offset.reset "
     "partitioner.adaptive.* partitioner.availability.* partitioner.rack.* key.serializer "
     "value.serializer",
     kNoMeaning, "They tune Java's client"},
    {"partitioner.ignore.keys", kRefused, "would break the order of a key's records", "false"},
    {"transactional.id transaction.two.phase.commit.enable", kRefused,
     "is binwake's to set, under exactly.once.source.support=enabled"},
    {"ssl.enabled.protocols", kRefused, kTlsVersions, kUsualTlsVersions},
    {"ssl.cipher.suites", kRefused, "cannot be chosen here; limit them on the server"},
    {"sasl.oauthbearer.assertion.*", kRefused,
     "is for a grant that binwake does not make. Have a program keep a token in a file, and set "
     "sasl.oauthbearer.token.endpoint.url=file:PATH"},
    {"partitioner.class interceptor.classes security.providers sasl.*.class "
     "ssl.engine.factory.class",
     kRefused, kJava},
});

constexpr auto kGroups = std::to_array<KeyGroup>({
    {"Connection", kConnection},
    {"The JDBC driver's", kJdbc, "database. driver.", true},
    {"What is captured", kCapture},
    {"Snapshots and signals", kSnapshot},
    {"Records", kRecords},
    {"Transforms and converters", kReshaping},
    {"Avro's converters", kAvroConverters, "value.converter. key.converter.", true},
    {"Confluent's registry client", kRegistryClient,
     "value.converter.schema.registry. key.converter.schema.registry. value.converter. "
     "key.converter.",
     true},
    {"Flow", kFlow},
    {"Topics and state", kState},
    {"A worker", kWorker},
    {"Kafka's clients", kClient,
     "producer.override. producer. admin.override. admin. schema.history.internal.producer. "
     "schema.history.internal.consumer. schema.history.internal.kafka. signal.consumer. "
     "signal.kafka."},
});

constexpr auto kLegacyKeys = std::to_array<LegacyKey>({
    {"database.server.name", "topic.prefix"},
    {"database.whitelist", "database.include.list"},
    {"database.blacklist", "database.exclude.list"},
    {"table.whitelist", "table.include.list"},
    {"table.blacklist", "table.exclude.list"},
    {"column.whitelist", "column.include.list"},
    {"column.blacklist", "column.exclude.list"},
    {"database.history", "schema.history.internal"},
    {"database.history.store.only.monitored.tables.ddl",
     "schema.history.internal.store.only.captured.tables.ddl"},
    {"database.history.*", "schema.history.internal.*"},
});

// Higher for a more specific match, and 0 for no match.
size_t match_score(const Key& key, const std::string& name) {
  size_t best = 0;
  for (const std::string& pattern : split(key.names, ' ')) {
    if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) {
      best = std::max(best, pattern == name ? SIZE_MAX : pattern.size());
    }
  }
  return best;
}

std::optional<std::string> name_within(const KeyGroup& group, const std::string& name) {
  for (const std::string& prefix : split(group.prefixes, ' ')) {
    if (name.starts_with(prefix)) {
      return name.substr(prefix.size());
    }
  }
  return group.needs_prefix ? std::nullopt : std::optional(name);
}

}  // namespace

std::span<const KeyGroup> key_groups() {
  return kGroups;
}

std::span<const LegacyKey> legacy_keys() {
  return kLegacyKeys;
}

const Key* find_key(std::string name) {
  // A delegate converter has the same keys as any other converter.
  constexpr std::string_view kDelegate = ".delegate.converter.type.";
  if (const size_t at = name.find(kDelegate); at != std::string::npos) {
    name.replace(at, kDelegate.size(), ".");
  }
  const Key* found = nullptr;
  size_t best = 0;
  for (const KeyGroup& group : kGroups) {
    const std::optional<std::string> own = name_within(group, name);
    for (const Key& key : own ? group.keys : std::span<const Key>()) {
      if (const size_t each = match_score(key, *own); each > best) {
        found = &key;
        best = each;
      }
    }
  }
  return found;
}

}  // namespace binwake::config
