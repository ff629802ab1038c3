# The whole service. `make up` writes the passwords to .env and starts it. See docs/service.md.

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-build: &build
  context: .
  dockerfile: ci/docker/Dockerfile
  network: ${PQRIG_BUILD_NETWORK:-default}
  args:
    BASE: ${PQRIG_BASE_IMAGE:-debian:13-slim}

x-limits: &limits
  PQRIG_UPLOAD_MIB: ${PQRIG_UPLOAD_MIB:-}
  PQRIG_WRITES_PER_HOUR: ${PQRIG_WRITES_PER_HOUR:-}
  PQRIG_QUEUE_DEPTH: ${PQRIG_QUEUE_DEPTH:-}
  PQRIG_QUEUE_DEPTH_PER_OWNER: ${PQRIG_QUEUE_DEPTH_PER_OWNER:-}
  PQRIG_TASK_MINUTES: ${PQRIG_TASK_MINUTES:-}
  PQRIG_PATIENCE_SECONDS: ${PQRIG_PATIENCE_SECONDS:-}
  PQRIG_KEEP_ARCHIVES_DAYS: ${PQRIG_KEEP_ARCHIVES_DAYS:-}
  PQRIG_LOG_LEVEL: ${PQRIG_LOG_LEVEL:-}

x-as-owner: &as-owner
  <<: *limits
  PQRIG_DATABASE_URL: postgresql://pqrig:${PQRIG_DATABASE_PASSWORD:?run make up}@database/pqrig?sslmode=verify-full&sslrootcert=/tls/server.crt

x-runner: &runner
  <<: *confined
  image: ${PQRIG_IMAGE:-pqrig}
  # bubblewrap needs a /proc that Docker has not masked, so the runner mounts one of its own.
  # unshare passes on no signal, so the first tini signals its whole group.
  entrypoint: [tini, -g, --, unshare, --map-current-user, --pid, --fork, --mount-proc, --, tini, --]
  security_opt:
    - no-new-privileges:true
    - seccomp:./ci/docker/seccomp.json
    # Docker's profile forbids every mount, even in a namespace of one's own.
    - apparmor:${PQRIG_APPARMOR_PROFILE:-unconfined}
  read_only: true
  tmpfs: ["/tmp:exec,size=4g"]
  mem_limit: 12g
  pids_limit: 512
  # Figures are ranked by machine, and all runners here are on one.
  hostname: ${PQRIG_HOST:?run make up}
  networks: [inside]
  depends_on:
    migrate: { condition: service_completed_successfully }
  healthcheck:
    test: [CMD-SHELL, "find /tmp/alive -newermt '1 minute ago' | grep -q ."]
    interval: 10s
    start_period: 3m

services:
  database:
    <<: *confined
    image: ${PQRIG_DATABASE_IMAGE:-pqrig-database}
    build: { <<: *build, target: database }
    environment:
      PQRIG_DATABASE_PASSWORD: ${PQRIG_DATABASE_PASSWORD:?run make up}
      PQRIG_DATABASE_NAME: ${PQRIG_DATABASE_NAME:-}
    volumes: ["database:/data", "certificate:/tls"]
    networks: [inside]
    healthcheck:
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1]
      interval: 3s
      start_period: 1m

  migrate:
    <<: *confined
    restart: "no"
    image: ${PQRIG_IMAGE:-pqrig}
    build: { <<: *build, target: pqrig }
    command: [pqrig, migrate, --credentials, /credentials, --runners, "${PQRIG_RUNNERS:-8}"]
    environment:
      <<: *as-owner
      PQRIG_READER_PASSWORD: ${PQRIG_READER_PASSWORD:?run make up}
    volumes: ["certificate:/tls:ro", "credentials:/credentials"]
    networks: [inside]
    depends_on:
      database: { condition: service_healthy }

  api:
    <<: *confined
    image: ${PQRIG_IMAGE:-pqrig}
    command: [pqrig, serve, --host, 0.0.0.0]
    environment:
      <<: *as-owner
      PQRIG_READS_PER_MINUTE: ${PQRIG_READS_PER_MINUTE:-}
      PQRIG_WEBHOOKS: ${PQRIG_WEBHOOKS:-}
      PQRIG_WEBHOOK_SECRET: ${PQRIG_WEBHOOK_SECRET:-}
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
    read_only: true
    tmpfs: ["/tmp:size=3g"]
    volumes: ["certificate:/tls:ro"]
    networks: [inside, outside]
    ports: ["${PQRIG_ADDRESS:-127.0.0.1}:${PQRIG_PORT:-8000}:8000"]
    depends_on:
      migrate: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 3m

  runner:
    <<: *runner
    command: [pqrig, runner, --credentials, /credentials, --alive, /tmp/alive]
    environment: *limits
    volumes:
      - certificate:/tls:ro
      - credentials:/credentials:ro
      - cache:/var/lib/pqrig
      - proc:/sealed/proc

  # With COMPOSE_PROFILES=boards in .env, and the boards listed in lab.toml.
  board-runner:
    <<: *runner
    profiles: [boards]
    command: [pqrig, runner, --credentials, /credentials, --alive, /tmp/alive, --boards-only]
    environment: { <<: *limits, PQRIG_LAB: /etc/pqrig/lab.toml }
    device_cgroup_rules: ["c 189:* rw"] # USB
    group_add: ["${PQRIG_USB_GROUP:-46}"] # plugdev on Debian and Ubuntu
    volumes:
      - certificate:/tls:ro
      - credentials:/credentials:ro
      - cache:/var/lib/pqrig
      - proc:/sealed/proc
      - ${PQRIG_LAB:-./lab.toml}:/etc/pqrig/lab.toml:ro
      - /dev/bus/usb:/dev/bus/usb
      - /run/lock:/run/lock # so that it takes turns with a pqrig outside the container

  grafana:
    <<: *confined
    image: ${PQRIG_GRAFANA_IMAGE:-grafana/grafana:12.4.16}
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${PQRIG_GRAFANA_PASSWORD:?run make up}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/pqrig/dashboards/pqrig-comparison.json
      PQRIG_READER_PASSWORD: ${PQRIG_READER_PASSWORD:?run make up}
    volumes:
      - grafana:/var/lib/grafana
      - certificate:/tls:ro
      - ./dashboard/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./dashboard/grafana/dashboards:/etc/pqrig/dashboards:ro
    depends_on:
      migrate: { condition: service_completed_successfully }
    networks: [inside, outside]
    ports: ["${PQRIG_ADDRESS:-127.0.0.1}:${PQRIG_GRAFANA_PORT:-3000}:3000"]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:3000/api/health"]
      interval: 10s
      start_period: 3m # its first start migrates its own database

networks:
  inside: { internal: true }
  outside: {}

volumes:
  database: {}
  certificate: {}
  credentials: {}
  cache: {}
  grafana: {}
  # Linux lets a process mount /proc only if one is mounted unmasked already. This one is, in a
  # folder that the runner cannot enter.
  proc:
    driver_opts: { type: proc, device: proc }
