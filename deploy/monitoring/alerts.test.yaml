rule_files: [alerts.yaml]
tests:
  - name: A healthy service raises nothing
    interval: 1m
    input_series:
      - { series: teamlore_database_up, values: 1+0x30 }
      - { series: 'teamlore_requests_total{status="200"}', values: 0+1000x30 }
      - { series: 'teamlore_requests_total{status="503"}', values: 0+1x30 }
      - { series: 'teamlore_requests_total{status="429"}', values: 0+500x30 }
      - series: 'teamlore_last_sweep_timestamp_seconds{task="ingest.tasks.run_jobs"}'
        values: 0+60x30
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }

  - name: Silence is an outage
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="TeamloreWebDown"}', value: 1 }
          - { labels: '{alertname="TeamloreSweepsStopped"}', value: 1 }

  - name: Each other fault raises its alert
    interval: 1m
    input_series:
      - { series: teamlore_database_up, values: 0+0x40 }
      - { series: 'teamlore_requests_total{status="200"}', values: 0+100x40 }
      - { series: 'teamlore_requests_total{status="500"}', values: 0+5x40 }
      - series: 'teamlore_last_sweep_timestamp_seconds{task="ingest.tasks.run_jobs"}'
        values: 0+0x40
      - { series: 'teamlore_stage_seconds_bucket{stage="queue",le="1"}', values: 0+9x40 }
      - { series: 'teamlore_stage_seconds_bucket{stage="queue",le="+Inf"}', values: 0+9x40 }
      - { series: 'teamlore_request_seconds_bucket{route="/api/v1/recall",le="1"}', values: 0+9x40 }
      - series: 'teamlore_request_seconds_bucket{route="/api/v1/recall",le="+Inf"}'
        values: 0+9x40
      - { series: teamlore_job_age_seconds, values: 0+60x40 }
      - { series: 'teamlore_queue_depth{queue="links"}', values: 20000+0x40 }
      - { series: teamlore_maintenance_age_seconds, values: 11000+60x40 }
      - { series: 'teamlore_tasks_total{task="any",outcome="failure"}', values: 0+1x40 }
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing", alertname!="TeamloreWebDown"})
        eval_time: 40m
        exp_samples: [{ labels: "{}", value: 9 }]

  - name: Work that keeps failing is reported by its loop
    interval: 1m
    input_series:
      - { series: 'teamlore_setbacks{loop="linking",state="set_aside"}', values: 1+0x100 }
      - { series: 'teamlore_setbacks{loop="maintenance.decay",state="retrying"}', values: 1+0x100 }
      - { series: 'teamlore_setbacks{loop="jobs",state="set_aside"}', values: 0+0x100 }
    promql_expr_test:
      - expr: count by (alertname, loop) (ALERTS{alertstate="firing", loop!=""})
        eval_time: 95m
        exp_samples:
          - { labels: '{alertname="TeamloreWorkSetAside", loop="linking"}', value: 1 }
          - { labels: '{alertname="TeamloreWorkKeepsFailing", loop="maintenance.decay"}', value: 1 }
