groups:
  - name: teamlore
    rules:
      - alert: TeamloreWebDown
        expr: absent(teamlore_database_up)
        for: 2m
        labels: { severity: page }
        annotations:
          summary: No web process answers a scrape.

      - alert: TeamloreDatabaseDown
        expr: max(teamlore_database_up) == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: No web process can reach Postgres.

      - alert: TeamloreErrors
        expr: |
          sum(rate(teamlore_requests_total{status=~"5.."}[5m]))
            / sum(rate(teamlore_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Over 1% of requests fail. A 503 is overload or Postgres; a 500 is in the log.

      - alert: TeamloreSweepsStopped
        expr: |
          absent(time() - teamlore_last_sweep_timestamp_seconds{task="ingest.tasks.run_jobs"} < 120)
        for: 3m
        labels: { severity: page }
        annotations:
          summary: No worker has looked for jobs lately. Check the workers, beat and Redis.

      - alert: TeamloreRequestsWait
        expr: |
          histogram_quantile(0.95,
            sum by (le) (rate(teamlore_stage_seconds_bucket{stage="queue"}[5m]))) > 0.25
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: Requests wait for a thread. Add web processes, unless one team is flooding.

      - alert: TeamloreSlowRecall
        expr: |
          histogram_quantile(0.95,
            sum by (le) (rate(teamlore_request_seconds_bucket{route="/api/v1/recall"}[5m]))) > 0.5
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: Recall's p95 is over 500 ms. The dashboard's stages show where the time goes.

      - alert: TeamloreJobsWait
        expr: max(teamlore_job_age_seconds) > 600
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: A job has made no progress for ten minutes. Add workers.

      - alert: TeamloreGraphBehind
        expr: max(teamlore_queue_depth{queue="links"}) > 10000
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: Many memories wait to be joined to the graph. Add workers.

      - alert: TeamloreMaintenanceLate
        expr: max(teamlore_maintenance_age_seconds) > 3 * 3600
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: A team's hourly run, which also purges what is due, is two hours late.

      - alert: TeamloreTasksFail
        expr: sum by (task) (increase(teamlore_tasks_total{outcome="failure"}[1h])) > 2
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.task }} keeps failing. The worker's log has the trace."

      - alert: TeamloreWorkSetAside
        expr: max by (loop) (teamlore_setbacks{state="set_aside"}) > 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.loop }} has set work aside. `teamlore setbacks` lists it."

      - alert: TeamloreWorkKeepsFailing
        expr: max by (loop) (teamlore_setbacks{state="retrying"}) > 0
        for: 90m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.loop }} has failed in two hourly runs. `teamlore setbacks` says where."
