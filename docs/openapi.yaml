openapi: 3.1.0
info:
  title: binwake serve
  version: "1"
  description: >
    Kafka Connect's REST API, and binwake's own routes beside it. Any worker of a cluster answers any
    request. Replies may gain members in later releases. Secrets read as ********, and a config that
    is sent back with those masks keeps them, unless it would send one to another server or with
    weaker TLS.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: http://127.0.0.1:8083
security:
  - {}
  - basic: []
  - bearer: []
tags:
  - {name: Connect, description: As in Kafka Connect.}
  - {name: binwake, description: "What the command line does, and what the console shows."}
  - {name: Monitoring, description: "`run --listen` has /health/live, /health/ready and /metrics too."}

paths:
  /:
    get:
      tags: [Connect]
      summary: The worker's version, and Kafka's cluster id
      responses:
        "200":
          description: The id is null on a worker that is on its own.
          content:
            application/json:
              schema:
                type: object
                required: [version, commit, kafka_cluster_id]
                properties:
                  version: {type: string}
                  commit: {type: string}
                  kafka_cluster_id: {type: [string, "null"]}
        default: &error {$ref: "#/components/responses/Error"}
  /health:
    get:
      tags: [Connect]
      summary: Whether the worker is ready. It says nothing of connectors
      security: []
      responses:
        "200": &health {$ref: "#/components/responses/Health"}
        "503": *health
  /connectors:
    get:
      tags: [Connect]
      summary: List the connectors
      parameters:
        - {name: expand, in: query, schema: {type: array, items: {enum: [status, info]}}}
      responses:
        "200":
          description: Their names; or with `expand`, those parts by name.
          content:
            application/json:
              schema:
                oneOf:
                  - &texts {type: array, items: {type: string}}
                  - type: object
                    additionalProperties:
                      type: object
                      properties:
                        status: {$ref: "#/components/schemas/Status"}
                        info: {$ref: "#/components/schemas/Info"}
        default: *error
    post:
      tags: [Connect]
      summary: Create a connector, after checking its config and its login to MySQL
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, config]
              additionalProperties: false
              properties:
                name: {type: string}
                config: {$ref: "#/components/schemas/Config"}
                initial_state: {enum: [RUNNING, PAUSED, STOPPED]}
      responses:
        "201": &info {$ref: "#/components/responses/Info"}
        default: *error
  /connectors/{name}:
    parameters: &named [{$ref: "#/components/parameters/Name"}]
    get:
      tags: [Connect]
      summary: A connector
      responses: {"200": *info, default: *error}
    delete:
      tags: [Connect]
      summary: Delete it. Its offset and history stay
      responses: {"204": &done {description: Done.}, default: *error}
  /connectors/{name}/config:
    parameters: *named
    get:
      tags: [Connect]
      summary: Its config
      responses:
        "200":
          description: With its secrets masked.
          content: &config {application/json: {schema: {$ref: "#/components/schemas/Config"}}}
        default: *error
    put:
      tags: [Connect]
      summary: Replace its config, or create it
      requestBody: {required: true, content: *config}
      responses: {"200": *info, "201": *info, default: *error}
    patch:
      tags: [Connect]
      summary: Change some keys. A null removes one
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, additionalProperties: {type: [string, number, boolean, "null"]}}
      responses: {"200": *info, default: *error}
  /connectors/{name}/status:
    parameters: *named
    get:
      tags: [Connect]
      summary: Its state and its task's
      responses: {"200": &status {$ref: "#/components/responses/Status"}, default: *error}
  /connectors/{name}/pause:
    parameters: *named
    put:
      tags: [Connect]
      summary: Pause it
      responses: {"202": &accepted {description: It will be done.}, default: *error}
  /connectors/{name}/resume:
    parameters: *named
    put:
      tags: [Connect]
      summary: Resume it after a pause or a stop
      responses: {"202": *accepted, default: *error}
  /connectors/{name}/stop:
    parameters: *named
    put:
      tags: [Connect]
      summary: Stop it, so that its offset can be changed
      responses: {"204": *accepted, default: *error}
  /connectors/{name}/restart:
    parameters: *named
    post:
      tags: [Connect]
      summary: Restart it, with its task
      parameters:
        - {name: includeTasks, in: query, schema: {type: boolean}}
        - {name: onlyFailed, in: query, schema: {type: boolean}}
      responses: {"202": *status, "204": *accepted, default: *error}
  /connectors/{name}/tasks:
    parameters: *named
    get:
      tags: [Connect]
      summary: Its one task, unless it is stopped
      responses:
        "200":
          description: With the secrets masked.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [id, config]
                  properties:
                    id: {$ref: "#/components/schemas/TaskId"}
                    config: {$ref: "#/components/schemas/Config"}
        default: *error
  /connectors/{name}/tasks/{task}/status:
    parameters: &tasked
      - {$ref: "#/components/parameters/Name"}
      - {name: task, in: path, required: true, schema: {type: integer}}
    get:
      tags: [Connect]
      summary: The task's state
      responses:
        "200":
          description: The task is number 0.
          content: {application/json: {schema: {$ref: "#/components/schemas/State"}}}
        default: *error
  /connectors/{name}/tasks/{task}/restart:
    parameters: *tasked
    post:
      tags: [Connect]
      summary: Restart the task
      responses: {"204": *accepted, default: *error}
  /connectors/{name}/topics:
    parameters: *named
    get:
      tags: [Connect]
      summary: The topics that it has written to
      responses:
        "200":
          description: Under the connector's name.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {type: object, required: [topics], properties: {topics: *texts}}
        default: *error
  /connectors/{name}/topics/reset:
    parameters: *named
    put:
      tags: [Connect]
      summary: Empty that list
      responses: {"202": *accepted, default: *error}
  /connectors/{name}/offsets:
    parameters: *named
    get:
      tags: [Connect]
      summary: Its stored offset
      responses:
        "200":
          description: One entry, or none.
          content: &offsets {application/json: {schema: {$ref: "#/components/schemas/Offsets"}}}
        default: *error
    patch:
      tags: [Connect]
      summary: Set a stopped connector's offset, checked as by `binwake offsets set`
      parameters:
        - name: newServer
          in: query
          description: As `--new-server`.
          schema: {type: boolean}
      requestBody: {required: true, content: *offsets}
      responses: {"200": &message {$ref: "#/components/responses/Message"}, default: *error}
    delete:
      tags: [Connect]
      summary: Erase a stopped connector's offset. A replica refuses this, PATCH and a rewind
      responses: {"200": *message, default: *error}
  /connector-plugins:
    get:
      tags: [Connect]
      summary: The classes that binwake stands in for
      parameters:
        - {name: connectorsOnly, in: query, schema: {type: boolean, default: true}}
      responses:
        "200":
          description: Each has binwake's version.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [class, type, version]
                  properties: {class: {type: string}, type: {type: string}, version: {type: string}}
        default: *error
  /connector-plugins/{plugin}/config:
    parameters: &plugin [{name: plugin, in: path, required: true, schema: {type: string}}]
    get:
      tags: [Connect]
      summary: A connector class's keys
      responses:
        "200":
          description: Empty for a class that is no connector.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Definition"}}}
        default: *error
  /connector-plugins/{plugin}/config/validate:
    parameters: *plugin
    put:
      tags: [Connect]
      summary: Check a config, and its login to MySQL
      requestBody: {required: true, content: *config}
      responses:
        "200":
          description: The errors by key.
          content: {application/json: {schema: {$ref: "#/components/schemas/Validation"}}}
        default: *error
  /admin/loggers:
    get:
      tags: [Connect]
      summary: The levels that are set
      responses:
        "200":
          description: By logger.
          content:
            application/json:
              schema: {type: object, additionalProperties: {$ref: "#/components/schemas/Level"}}
        default: *error
  /admin/loggers/{logger}:
    parameters:
      - name: logger
        in: path
        required: true
        description: "`root`, `io.debezium` for all connectors, or `connector.NAME` for one."
        schema: {type: string}
    get:
      tags: [Connect]
      summary: One logger's level
      responses:
        "200":
          description: Its level.
          content: {application/json: {schema: {$ref: "#/components/schemas/Level"}}}
        default: *error
    put:
      tags: [Connect]
      summary: Set it, until the worker ends
      parameters:
        - {name: scope, in: query, schema: {enum: [worker, cluster]}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [level], properties: {level: {type: string}}}
      responses:
        "200": {description: The logger's name., content: {application/json: {schema: *texts}}}
        "204": *done
        default: *error

  /pipelines:
    get:
      tags: [binwake]
      summary: List the pipelines. Each is also a connector, so /connectors/{name}/... has its state
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                additionalProperties:
                  allOf: [{$ref: "#/components/schemas/Origin"}]
                  required: [pipeline]
                  properties: {pipeline: {$ref: "#/components/schemas/Pipeline"}}
        default: *error
    post:
      tags: [binwake]
      summary: Create a pipeline, after checking its keys and its login to the source
      description: A replica that has no `name` is listed as DATABASE-replica.
      requestBody: &pipeline_file
        required: true
        description: A pipeline file. An error names its line, as in `body:3`.
        content:
          application/yaml: {schema: {$ref: "#/components/schemas/Pipeline"}}
          application/json: {schema: {$ref: "#/components/schemas/Pipeline"}}
      responses:
        "201": &pipeline
          description: The pipeline's keys, with its secrets masked.
          content: {application/json: {schema: {$ref: "#/components/schemas/Pipeline"}}}
        default: *error
  /pipelines/{name}:
    parameters: *named
    get:
      tags: [binwake]
      summary: A pipeline, as PUT takes it
      responses: {"200": *pipeline, default: *error}
    put:
      tags: [binwake]
      summary: Replace a pipeline, or create it. 409 if it comes from a file on the worker
      description: >
        The path has to match the pipeline's name, unless it is a replica that has none. A mask keeps
        the stored secret, as long as the URL's servers and parameters stay the same.
      requestBody: *pipeline_file
      responses: {"200": *pipeline, "201": *pipeline, default: *error}
    delete:
      tags: [binwake]
      summary: Delete it. Its state stays. 409 if it comes from a file on the worker
      responses: {"204": *done, default: *error}

  /overview:
    get:
      tags: [binwake]
      summary: The workers and the connectors, with two minutes of their past
      responses:
        "200":
          description: "`trouble` says why this worker cannot run connectors. `group` is null without a cluster."
          content:
            application/json:
              schema:
                type: object
                required: [version, now_ms, worker_id, trouble, group, allows_sample, workers, connectors]
                properties:
                  version: {type: string}
                  now_ms: {type: integer}
                  worker_id: {type: string}
                  trouble: &maybe_text {type: [string, "null"]}
                  group: *maybe_text
                  allows_sample: {type: boolean}
                  workers:
                    type: array
                    items: {type: object, properties: {id: {type: string}, connectors: {type: integer}}}
                  connectors: {type: array, items: {$ref: "#/components/schemas/Summary"}}
        default: *error
  /connectors/{name}/vitals:
    parameters: *named
    get:
      tags: [binwake]
      summary: One connector's figures, with up to half an hour of their past
      responses:
        "200":
          description: They are at most 3 s old.
          content: {application/json: {schema: {$ref: "#/components/schemas/Summary"}}}
        default: *error
  /connectors/{name}/doctor:
    parameters: *named
    get:
      tags: [binwake]
      summary: The checks of `binwake doctor`
      parameters:
        - {name: longest_outage, in: query, schema: {type: string, default: 3d}}
      responses:
        "200":
          description: Also where some fail.
          content:
            application/json:
              schema:
                type: object
                required: [checks]
                properties:
                  checks:
                    type: array
                    items:
                      type: object
                      required: [check, verdict, finding, fix]
                      properties:
                        check: {type: string}
                        verdict: {enum: [ok, warn, fail, unknown]}
                        finding: {type: string}
                        fix: *maybe_text
        default: *error
  /connectors/{name}/history:
    parameters: *named
    get:
      tags: [binwake]
      summary: Its schema history, newest first
      parameters:
        - {name: table, in: query, description: DATABASE.TABLE, schema: {type: string}}
      responses:
        "200":
          description: The captured tables, and the latest 500 of `count` records.
          content:
            application/json:
              schema:
                type: object
                required: [tables, count, records]
                properties:
                  tables: *texts
                  count: {type: integer}
                  records:
                    type: array
                    items:
                      type: object
                      required: [time, kind, file, pos, gtids, database, tables, ddl]
                      properties:
                        time: &time {type: string, format: date-time}
                        kind: {enum: [snapshot, ddl, move, skip]}
                        file: {type: string}
                        pos: {type: integer}
                        gtids: *maybe_text
                        database: {type: string}
                        tables: *texts
                        ddl: {type: string}
        default: *error
  /connectors/{name}/sample:
    parameters: *named
    get:
      tags: [binwake]
      summary: Its latest records. It needs `rest.sample.enable=true`, and is 403 without
      parameters:
        - {name: topic, in: query, schema: {type: string}}
      responses:
        "200":
          description: Up to 30, newest first, from up to 50 topics. Avro is shown as JSON, and a text is cut at 64 KiB.
          content:
            application/json:
              schema:
                type: object
                required: [topics, records]
                properties:
                  topics: *texts
                  records:
                    type: array
                    items:
                      type: object
                      required: [topic, time, key, value, is_cut]
                      properties:
                        topic: {type: string}
                        time: *time
                        key: *maybe_text
                        value: *maybe_text
                        is_cut: {type: boolean}
        default: *error
  /connectors/{name}/binlog:
    parameters: *named
    get:
      tags: [binwake]
      summary: The binlog that its server keeps, and its offset there
      responses:
        "200":
          description: The retention is null where there is none, or it is not known.
          content:
            application/json:
              schema:
                type: object
                required: [now, retention_seconds, stretches, current]
                properties:
                  now: *time
                  retention_seconds: &maybe_count {type: [integer, "null"]}
                  stretches:
                    type: array
                    description: Up to 48 runs of files, oldest first. Each lasts until the next starts.
                    items:
                      type: object
                      required: [file, files, bytes, start]
                      properties:
                        file: {type: string}
                        files: {type: integer}
                        bytes: {type: integer}
                        start: *time
                  current:
                    type: [object, "null"]
                    properties: {point: {type: string}, time: *maybe_text}
        default: *error
  /connectors/{name}/locate:
    parameters: *named
    get:
      tags: [binwake]
      summary: The offset for a point, as `binwake locate`
      parameters:
        - {name: at, in: query, required: true, schema: {$ref: "#/components/schemas/Point"}}
        - {name: timezone, in: query, schema: {type: string}}
      responses:
        "200":
          description: The place.
          content: {application/json: {schema: {$ref: "#/components/schemas/Place"}}}
        default: *error
  /connectors/{name}/rewind:
    parameters: *named
    post:
      tags: [binwake]
      summary: Move it to a point, as `binwake rewind`
      description: It is stopped for the move, and then gets the state that it had.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [to]
              additionalProperties: false
              properties:
                to: {$ref: "#/components/schemas/Point"}
                timezone: {type: string}
                dry_run: {type: boolean, description: Only show the move.}
                allow_skip: {type: boolean, description: Needed for a move that passes over changes.}
      responses:
        "200":
          description: The counts are of what lies between the two places, and null if the old one is not in the log.
          content:
            application/json:
              schema:
                type: object
                required: [is_done, is_backward, from, to, transactions, bytes, ddl_count, ddl, warnings]
                properties:
                  is_done: {type: boolean}
                  is_backward: {type: boolean}
                  from: {oneOf: [{$ref: "#/components/schemas/Place"}, {type: "null"}]}
                  to: {$ref: "#/components/schemas/Place"}
                  transactions: *maybe_count
                  bytes: *maybe_count
                  ddl_count: *maybe_count
                  ddl:
                    type: array
                    description: The first 200.
                    items:
                      type: object
                      properties: {time: *time, point: {type: string}, ddl: {type: string}}
                  warnings: *texts
        default: *error
  /connectors/{name}/snapshot:
    parameters: *named
    post:
      tags: [binwake]
      summary: Publish tables again, as `binwake snapshot`
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [tables]
              additionalProperties: false
              properties:
                tables: {type: array, items: {type: string}, description: "DATABASE.TABLE, with * for any text."}
                where: {type: string}
                blocking: {type: boolean}
      responses:
        "202":
          description: A connector that is not running takes it up at its next start.
          content:
            application/json:
              schema:
                type: object
                required: [id, tables, estimated_rows]
                properties: {id: {type: string}, tables: *texts, estimated_rows: *maybe_count}
        default: *error
    delete:
      tags: [binwake]
      summary: Give up the requests that name a table, or all
      parameters:
        - {name: table, in: query, schema: *texts}
      responses:
        "200":
          description: How many there were.
          content:
            application/json:
              schema: {type: object, required: [given_up], properties: {given_up: {type: integer}}}
        default: *error
  /connectors/{name}/snapshot/{id}:
    parameters:
      - {$ref: "#/components/parameters/Name"}
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      tags: [binwake]
      summary: How far a request has come
      responses:
        "200":
          description: By the stored state.
          content:
            application/json:
              schema:
                type: object
                required: [id, state, rows, problem]
                properties:
                  id: {type: string}
                  state: {enum: [waiting, running, paused, done, stopped, failed]}
                  rows: {type: integer}
                  problem: *maybe_text
        default: *error
  /ui:
    get:
      tags: [binwake]
      summary: The console
      security: []
      responses: {"200": {description: Its page.}, "302": {description: On to /ui/.}}
  /ui/{file}:
    get:
      tags: [binwake]
      summary: A file of the console
      security: []
      parameters: [{name: file, in: path, required: true, schema: {type: string}}]
      responses: {"200": {description: The file.}, default: *error}
  /openapi.yaml:
    get:
      tags: [binwake]
      summary: This description
      security: []
      responses: {"200": {description: The file.}}

  /connectors/{name}/health:
    parameters: *named
    get:
      tags: [Monitoring]
      summary: 503 while it is starting, reconnecting, stuck, failed or unassigned
      responses: {"200": *health, "503": *health, default: *error}
  /health/live:
    get:
      tags: [Monitoring]
      summary: The process answers
      security: []
      responses: {"200": *health}
  /health/ready:
    get:
      tags: [Monitoring]
      summary: The worker is `ready`, `degraded` by a connector of its own, or `unready`
      security: []
      responses: {"200": *health, "503": *health}
  /metrics:
    get:
      tags: [Monitoring]
      summary: This worker's connectors, for Prometheus
      responses:
        "200": {description: The text format., content: {text/plain: {schema: {type: string}}}}
        default: *error

components:
  securitySchemes:
    basic: {type: http, scheme: basic}
    bearer: {type: http, scheme: bearer}
  parameters:
    Name: {name: name, in: path, required: true, schema: {type: string}}
  responses:
    Error:
      description: >
        400 for a request or config that is refused, 401 and 403 at the door, 404, 405, 409 for a
        clash with another change, 413 for a body over 512 KiB, 415, 500, and 503 while MySQL or
        Kafka does not answer.
      content:
        application/json:
          schema:
            type: object
            required: [error_code, message]
            properties: {error_code: {type: integer}, message: {type: string}}
    Health:
      description: One word. Those who have the login also get the reasons.
      content:
        application/json:
          schema: {type: object, required: [status], properties: {status: {type: string}}}
    Info:
      description: The connector.
      content: {application/json: {schema: {$ref: "#/components/schemas/Info"}}}
    Status:
      description: Its status.
      content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
    Message:
      description: It ends with any warnings.
      content:
        application/json:
          schema: {type: object, required: [message], properties: {message: {type: string}}}
  schemas:
    Config:
      type: object
      additionalProperties: {type: [string, number, boolean]}
    Pipeline:
      type: object
      description: >
        The keys of pipeline.schema.json, without listen, log-format, state-dir and until-caught-up.
        A ${VARIABLE} or ${file:PATH} may stand only for a URL's password or for mask-salt, and only
        as rest.allowed.variables, rest.allowed.paths and rest.allowed.servers allow.
      additionalProperties: {type: [string, integer, boolean, array]}
    Origin:
      type: object
      required: [destination, file, file_problem]
      properties:
        destination: {enum: [kafka, stdout, replica, null], description: Of a pipeline.}
        file: {type: [string, "null"], description: The file on the worker that it comes from.}
        file_problem: {type: [string, "null"], description: Why that file's text is not in use.}
    TaskId:
      type: object
      required: [connector, task]
      properties: {connector: {type: string}, task: {type: integer}}
    Info:
      type: object
      required: [name, config, tasks, type]
      properties:
        name: {type: string}
        config: {$ref: "#/components/schemas/Config"}
        tasks: {type: array, items: {$ref: "#/components/schemas/TaskId"}}
        type: {enum: [source, sink]}
    State:
      type: object
      description: A task that is reconnecting or stuck is RESTARTING, with the cause as its trace.
      required: [state, worker_id]
      properties:
        id: {type: integer}
        state: {enum: [UNASSIGNED, RUNNING, PAUSED, STOPPED, FAILED, RESTARTING]}
        worker_id: {type: string}
        trace: {type: string}
        version: {type: string}
    Status:
      type: object
      required: [name, connector, tasks, type]
      properties:
        name: {type: string}
        connector: {$ref: "#/components/schemas/State"}
        tasks: {type: array, items: {$ref: "#/components/schemas/State"}}
        type: {enum: [source, sink]}
    Offsets:
      type: object
      required: [offsets]
      properties:
        offsets:
          type: array
          maxItems: 1
          items:
            type: object
            required: [partition, offset]
            properties:
              partition: {type: object, required: [server], properties: {server: {type: string}}}
              offset: {type: [object, "null"]}
    Definition:
      type: object
      required: [name, type, required, documentation, group]
      properties:
        name: {type: string}
        type: {enum: [STRING, PASSWORD]}
        required: {type: boolean}
        documentation: {type: string}
        group: {type: string}
    Validation:
      type: object
      required: [name, error_count, groups, configs]
      properties:
        name: {type: string}
        error_count: {type: integer}
        groups: *texts
        configs:
          type: array
          items:
            type: object
            required: [definition, value]
            properties:
              definition: {$ref: "#/components/schemas/Definition"}
              value:
                type: object
                required: [name, value, errors]
                properties: {name: {type: string}, value: *maybe_text, errors: *texts}
    Level:
      type: object
      required: [level, last_modified]
      properties: {level: {type: string}, last_modified: *maybe_count}
    Point:
      type: string
      description: now, earliest, a time with its zone, "15m ago", FILE:POS, or a GTID set.
    Place:
      type: object
      required: [point, file, pos, gtids, time, offset]
      properties:
        point: {type: string, description: "FILE:POS, which names just this place again."}
        file: {type: string}
        pos: {type: integer}
        gtids: *maybe_text
        time: {type: [string, "null"], description: Of the next transaction. Null at the end of the log.}
        offset: {type: object}
    Summary:
      type: object
      allOf: [{$ref: "#/components/schemas/Origin"}]
      required: [name, health, is_well, detail, worker_id, vitals, series]
      properties:
        name: {type: string}
        health:
          enum: [starting, snapshotting, streaming, reconnecting, stuck, paused, stopped, finished,
                 failed, unassigned, unsupported]
        is_well: {type: boolean}
        detail: {type: string}
        worker_id: *maybe_text
        class: {type: string}
        hostname: {type: string}
        port: {type: string}
        topic_prefix: {type: string}
        vitals: {oneOf: [{$ref: "#/components/schemas/Vitals"}, {type: "null"}]}
        series:
          type: array
          description: About every 3 s, oldest first, since this worker started.
          items:
            type: object
            required: [time_ms, lag_seconds, rows_per_second, bytes_per_second]
            properties:
              time_ms: {type: integer}
              lag_seconds: &maybe_number {type: [number, "null"]}
              rows_per_second: {type: number}
              bytes_per_second: {type: number}
    Vitals:
      type: object
      description: Null is not known. The counts are since the connector came to its worker.
      properties:
        lag_seconds: *maybe_number
        lag_bytes: *maybe_count
        rows: {type: integer}
        bytes: {type: integer}
        rows_per_second: {type: number}
        bytes_per_second: {type: number}
        queue_use: {type: number, description: From 0 to 1.}
        reconnects: {type: integer}
        skips: {type: integer}
        checkpoint_age_seconds: *maybe_number
        binlog_seconds_left: *maybe_number
        binlog_is_kept_for_ever: {type: boolean}
        snapshot:
          type: [object, "null"]
          properties:
            kind: {type: string}
            rows: {type: integer}
            estimated_rows: *maybe_count
            seconds_left: *maybe_number
            table: {type: string}
            table_number: {type: integer}
            table_count: {type: integer}
        table_count: {type: integer}
        tables:
          type: array
          description: The ten with the most rows.
          items:
            type: object
            properties: {name: {type: string}, rows: {type: integer}, bytes: {type: integer}}
