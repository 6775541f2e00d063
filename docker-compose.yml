# See docs/operating.md. It needs NEO4J_PASSWORD and CONSENSUS_API_KEYS in the environment.
name: consensus

x-database: &database
  NEO4J_URI: bolt://neo4j:7687
  NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it to 8 or more characters, with no slash}

x-consensus: &consensus
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    neo4j: {condition: service_healthy}
  volumes:
    - models:/var/lib/consensus
    - ${CONSENSUS_CONFIG:-/dev/null}:/etc/consensus/consensus.toml:ro

x-worker: &worker
  <<: *consensus
  command: [worker]
  env_file:
    - {path: models.env, required: false}  # the variables that `api_key_env` names
  healthcheck:
    test: [CMD-SHELL, "consensus db status --json | grep -q '\"running\": true'"]
    interval: 60s
    timeout: 30s
    start_period: 60s

services:
  neo4j:
    image: neo4j:2026.08.1-community
    user: "7474:7474"  # the image's own neo4j user
    restart: unless-stopped
    stop_grace_period: 60s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    volumes: ["neo4j-data:/data", "neo4j-logs:/logs"]
    # Any NEO4J_ variable but the first becomes a setting, with _ for a dot and __ for _.
    # The reasons are in reasoning_consensus/store/local/neo4j.conf.
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD}
      NEO4J_server_memory_heap_max__size: ${CONSENSUS_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${CONSENSUS_PAGE_CACHE:-1g}
      NEO4J_server_default__listen__address: 0.0.0.0
      NEO4J_server_default__advertised__address: 127.0.0.1
      NEO4J_server_bolt_enabled: "true"
      NEO4J_server_bolt_listen__address: ":7687"
      NEO4J_server_bolt_advertised__address: ":7687"
      NEO4J_server_http_enabled: "true"
      NEO4J_server_http_listen__address: ":7474"
      NEO4J_server_http_advertised__address: ":7474"
      NEO4J_server_http_x__forward_enabled: "false"
      NEO4J_dbms_security_auth__enabled: "true"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline';
        connect-src 'self' ws://127.0.0.1:7687 http://127.0.0.1:7687
      NEO4J_server_directories_import: import
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
      NEO4J_db_query_default__language: CYPHER_25
      NEO4J_dbms_cypher_min__replan__interval: 10m
      # Nothing here can mend a log that a full disk has damaged, so Neo4j reserves its room.
      NEO4J_db_tx__log_preallocate: "true"
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      NEO4J_internal_dbms_bolt_netty__server__shutdown__quiet__period__duration: 0s
    healthcheck:
      test: [CMD, wget, --quiet, --no-proxy, --output-document=-, "http://127.0.0.1:7474/"]
      interval: 10s
      start_period: 300s  # recovery after a crash takes a while

  api:
    <<: *consensus
    command: [serve, --host, 0.0.0.0, --port, "8340", --no-work]
    ports: ["127.0.0.1:8340:8340"]
    environment:
      <<: *database
      CONSENSUS_API_KEYS: ${CONSENSUS_API_KEYS:?set it to NAME:SCOPE:SECRET}
      CONSENSUS_PRESET: ${CONSENSUS_PRESET:-}
    healthcheck:
      test:
        - CMD
        - python3
        - -c
        - >-
          import http.client as h; c = h.HTTPConnection('127.0.0.1', 8340);
          c.request('GET', '/readyz'); assert c.getresponse().status == 200
      interval: 10s
      start_period: 60s

  # It gets no preset, so it leaves the preset's models to the GPU worker.
  worker:
    <<: *worker
    environment: *database

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build:
      context: .
      args: {BASE: "vllm/vllm-openai:v0.32.0"}
    shm_size: 8g
    environment:
      <<: *database
      CONSENSUS_PRESET: ${CONSENSUS_PRESET:-}
      HF_TOKEN: ${HF_TOKEN:-}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

volumes:
  neo4j-data:
  neo4j-logs:
  models:
