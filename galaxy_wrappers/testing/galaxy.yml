# A one-process Galaxy for tests. server.py fills in $SUITE, $HOME and $KEY.
galaxy:
  data_dir: $HOME/data
  managed_config_dir: $HOME/data/config
  tool_config_file: $HOME/tool_conf.xml
  tool_sheds_config_file: $HOME/tool_sheds_conf.xml
  tool_data_path: $SUITE
  # The default tables would fetch a list of genomes at start-up.
  tool_data_table_config_path: $SUITE/tool_data_table_conf.xml.test
  bootstrap_admin_api_key: $KEY
  allow_path_paste: true
  log_level: INFO

  dependency_resolvers: [{type: galaxy_packages, base_path: $HOME/packages}]
  container_resolvers: [{type: explicit}]
  conda_auto_init: false
  enable_mulled_containers: false
  involucro_auto_init: false
  enable_celery_tasks: false
  tool_training_recommendations: false
  calculate_dataset_hash: never
  monitor_thread_join_timeout: 0
  job_handler_monitor_sleep: 0.5

  job_config:
    runners:
      local: {load: "galaxy.jobs.runners.local:LocalJobRunner", workers: 2}
    execution:
      default: local
      environments:
        local:
          runner: local
          # Each job would import all of Galaxy again to set its outputs' metadata. With that
          # command doing nothing, the server sets them itself, which takes a fraction of the time.
          use_metadata_binary: true
          env: [{execute: "galaxy-set-metadata() { :; }"}]
        container:
          runner: local
          docker_enabled: true
          docker_net: none
          docker_run_extra_arguments: --pull=never --read-only
          require_container: true
