# The deployments and their schedules. `prefect deploy --all` registers them with a Prefect server.
name: aqcast
pull: []

definitions:
  pool: &pool
    name: aqcast
    job_variables:
      env:
        DO_NOT_TRACK: "1"
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
        PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"
  zone: &zone Asia/Shanghai

deployments:
  - name: hourly
    entrypoint: aqcast.flows.ingest:ingest
    work_pool: *pool
    schedules:
      - {cron: "40 * * * *", timezone: *zone}

  - name: nightly
    entrypoint: aqcast.flows.retrain:retrain
    work_pool: *pool
    schedules:
      - {cron: "0 3 * * *", timezone: *zone}

  # The reading labelled 07:00 is complete at 08:00.
  - name: morning
    entrypoint: aqcast.flows.daily:daily
    work_pool: *pool
    schedules:
      - {cron: "15 8 * * *", timezone: *zone}

  - name: after-morning
    entrypoint: aqcast.flows.verify:verify
    work_pool: *pool
    schedules:
      - {cron: "0 9 * * *", timezone: *zone}

  - name: on-demand
    entrypoint: aqcast.flows.backfill:backfill
    work_pool: *pool
