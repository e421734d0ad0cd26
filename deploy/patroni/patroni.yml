# One file for every node of a Patroni cluster with a synchronous standby. What differs from node
# to node, and every secret, comes from the variables in node.env.example.
scope: teamlore

bootstrap:
  # Read once, when the cluster is made. Later, use `patronictl edit-config`.
  dcs:
    # A primary that hangs, or whose machine is gone, is replaced after this long. It is the least
    # that Patroni allows.
    ttl: 20
    loop_wait: 2
    retry_timeout: 8
    # A Postgres that crashes is replaced at once, where its own recovery could take minutes.
    primary_start_timeout: 0
    # A commit waits for the standby, and only that standby is ever promoted. While there is none,
    # the primary takes writes alone, and nothing can take its place. Strict mode would refuse
    # those writes; turn it on if you have three nodes.
    synchronous_mode: true
    synchronous_mode_strict: false
    # An outage of etcd does not demote a primary that can still reach its standbys.
    failsafe_mode: true
    postgresql:
      use_pg_rewind: true
      # A former primary holds nothing acknowledged that the new one lacks, so it may start afresh.
      remove_data_directory_on_rewind_failure: true
      use_slots: true
      pg_hba:
        - host all all all scram-sha-256
        - host replication replicator all scram-sha-256
      parameters:
        wal_keep_size: 1GB
        wal_log_hints: "on"
        # A failed statement would put memory text in the log.
        log_min_error_statement: panic
        log_error_verbosity: terse
  initdb:
    - encoding: UTF8
    - locale: C.UTF-8
    - data-checksums

postgresql:
  authentication:
    superuser:
      username: postgres
    replication:
      username: replicator
  parameters:
    unix_socket_directories: ""
  basebackup:
    checkpoint: fast
