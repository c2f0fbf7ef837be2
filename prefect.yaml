# The deployments and their schedules. `aqcast serve` registers them with its own server.
# For another server: AQCAST_HOME=/path/to/home prefect deploy --all
name: aqcast
pull: []

# Reads the home's aqcast.toml, for the {{ home.* }} values below.
build:
  - aqcast.service.schedules.home_values: {id: home}

definitions:
  pool: &pool
    name: aqcast
    job_variables:
      env:
        AQCAST_HOME: "{{ home.path }}"
        DO_NOT_TRACK: "1"
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
        PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"
  zone: &zone "{{ home.timezone }}"
  # Each deployment has a slot of its own, so none waits for another's.
  queue: &queue {limit: 1, collision_strategy: ENQUEUE}
  collapse: &collapse {limit: 1, collision_strategy: CANCEL_NEW}

deployments:
  - name: hourly
    entrypoint: aqcast.flows.ingest:ingest
    work_pool: *pool
    concurrency_limit: *collapse
    schedules:
      - {slug: hourly, cron: "40 * * * *", timezone: *zone}

  - name: nightly
    entrypoint: aqcast.flows.retrain:retrain
    work_pool: *pool
    concurrency_limit: *queue
    schedules:
      - {slug: nightly, cron: "0 3 * * *", timezone: *zone}

  # 08:15 by default: the reading labelled 07:00 is complete at 08:00.
  - name: morning
    entrypoint: aqcast.flows.daily:daily
    parameters: {wait: true}
    work_pool: *pool
    concurrency_limit: *queue
    schedules:
      - {slug: morning, cron: "15 {{ home.morning_hour }} * * *", timezone: *zone}

  - name: after-morning
    entrypoint: aqcast.flows.verify:verify
    work_pool: *pool
    concurrency_limit: *collapse
    schedules:
      - {slug: after-morning, cron: "0 {{ home.verify_hour }} * * *", timezone: *zone}

  - name: hourly-watch
    entrypoint: aqcast.flows.watch:watch
    work_pool: *pool
    concurrency_limit: *collapse
    schedules:
      - {slug: hourly-watch, cron: "50 * * * *", timezone: *zone}

  - name: on-demand
    entrypoint: aqcast.flows.backfill:backfill
    work_pool: *pool
    concurrency_limit: *queue
