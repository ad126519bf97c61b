# Temporal and one worker on this machine, for the Kubernetes cluster of a kubeconfig. See docs/install.md.
name: sauropod

services:
  postgresql:
    image: postgres:16.10-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:-temporal}
    volumes:
      - postgresql:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it initialises, the server answers on its socket only, and then restarts.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 3s
      retries: 40

  # Creates Temporal's two databases, or brings their schemas up to date, and exits.
  schema:
    image: &admin-tools temporalio/admin-tools:1.29.1-tctl-1.18.4-cli-1.5.0
    depends_on:
      postgresql: {condition: service_healthy}
    environment:
      SQL_PASSWORD: *password
    entrypoint: [sh, -euc]
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgresql -p 5432 -u temporal --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.29.1
    restart: unless-stopped
    depends_on:
      schema: {condition: service_completed_successfully}
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgresql
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
    ports:
      - 127.0.0.1:7233:7233
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 3s
      retries: 60

  # Creates the namespace `default` unless it exists, and exits.
  namespace:
    image: *admin-tools
    depends_on:
      temporal: {condition: service_healthy}
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [sh, -euc]
    command:
      - |
        for _ in $$(seq 60); do
          temporal operator namespace describe --namespace default && exit
          temporal operator namespace create --namespace default --retention 30d || sleep 2
        done
        exit 1

  ui:
    image: temporalio/ui:2.48.1
    restart: unless-stopped
    depends_on: &after-temporal
      namespace: {condition: service_completed_successfully}
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_CSRF_COOKIE_INSECURE: "true" # it is served over plain HTTP
    ports:
      - 127.0.0.1:8080:8080
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/"]
      interval: 5s
      retries: 20

  admin-tools:
    image: *admin-tools
    restart: unless-stopped
    depends_on: *after-temporal
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_CLI_ADDRESS: temporal:7233 # for tctl
    stdin_open: true
    tty: true
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 10s

  worker:
    build: .
    image: sauropod:0.2.0
    pull_policy: build
    restart: unless-stopped
    depends_on: *after-temporal
    # So that it reaches what this machine does: a local API server, a forwarded proxy, a VPN.
    network_mode: host
    # The kubeconfig is readable by its owner alone.
    user: ${SAUROPOD_UID:-1000}
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    environment:
      KUBECONFIG: /etc/sauropod/kubeconfig
      TEMPORAL_ADDRESS: 127.0.0.1:7233
      SAUROPOD_HEALTH_PORT: "9464"
      SAUROPOD_NAMESPACES: ${SAUROPOD_NAMESPACES:-}
      SAUROPOD_INSTALLATION: ${SAUROPOD_INSTALLATION:-}
      SAUROPOD_YT_PROXY: ${SAUROPOD_YT_PROXY:-}
      SAUROPOD_CLUSTER_DOMAIN: ${SAUROPOD_CLUSTER_DOMAIN:-}
    volumes:
      - type: bind
        source: ${SAUROPOD_KUBECONFIG:-~/.kube/config}
        target: /etc/sauropod/kubeconfig
        read_only: true
        bind: {create_host_path: false}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/readyz')"]
      interval: 10s
      start_period: 30s

volumes:
  postgresql:
