# Run with: promtool test rules weft-alerts-test.yaml
rule_files: [weft-alerts.yaml]
tests:
  - name: a daemon stops answering
    interval: 1m
    input_series:
      - series: 'up{job="weft",instance="a"}'
        values: 1 1 0x10
      - series: 'up{job="other",instance="b"}'
        values: 0x12
    alert_rule_test:
      - {alertname: WeftDown, eval_time: 3m, exp_alerts: []}
      - alertname: WeftDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft, instance: a}
            exp_annotations:
              summary: "Weft on a does not answer scrapes."

  - name: the master steps down and no other takes over
    interval: 1m
    input_series:
      - series: 'weft_state{job="weft",instance="a",state="master"}'
        values: 1x5 0x10
      - series: 'weft_state{job="weft",instance="b",state="master"}'
        values: 0x15
    alert_rule_test:
      - {alertname: WeftNoMaster, eval_time: 5m, exp_alerts: []}
      - alertname: WeftNoMaster
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft}
            exp_annotations:
              summary: "No Weft of job weft is master."

  - name: an error alerts and a warning does not
    interval: 1m
    input_series:
      - series: 'weft_problems{instance="a",code="duplicate_guid",severity="error"}'
        values: 1x10
      - series: 'weft_problems{instance="a",code="counters_stale",severity="warning"}'
        values: 1x10
    alert_rule_test:
      - alertname: WeftProblem
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, code: duplicate_guid}
            exp_annotations:
              summary: "Weft on a reports duplicate_guid. Run weftctl status."

  - name: a tenth of the SMPs are lost, and elsewhere a hundredth
    interval: 1m
    input_series:
      - series: 'weft_smps_sent_total{instance="a",method="get"}'
        values: 0+100x30
      - series: 'weft_smps_lost_total{instance="a"}'
        values: 0+10x30
      - series: 'weft_smps_sent_total{instance="b",method="get"}'
        values: 0+100x30
      - series: 'weft_smps_lost_total{instance="b"}'
        values: 0+1x30
    alert_rule_test:
      - alertname: WeftSmpLoss
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "More than 5% of the SMPs from a get no answer."

  - name: the latest image grows old
    interval: 1m
    input_series:
      - series: 'weft_counters_image_age_seconds{instance="a"}'
        values: 9x5 60+60x10
      - series: 'weft_counters_interval_seconds{instance="a"}'
        values: 10x20
    alert_rule_test:
      - {alertname: WeftCountersStopped, eval_time: 5m, exp_alerts: []}
      - alertname: WeftCountersStopped
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "Weft on a takes no new images of the counters."

  - name: sweeps become slower than the interval
    interval: 1m
    input_series:
      - series: 'weft_counters_sweep_duration_seconds{instance="a"}'
        values: 2x15 12x15
      - series: 'weft_counters_interval_seconds{instance="a"}'
        values: 10x30
    alert_rule_test:
      - {alertname: WeftCountersOverrun, eval_time: 15m, exp_alerts: []}
      - alertname: WeftCountersOverrun
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "Weft on a takes longer than counters.interval to read the counters."

  - name: a switch falls silent
    interval: 1m
    input_series:
      - series: 'weft_counters_stale_ports{instance="a"}'
        values: 0x15 40x15
    alert_rule_test:
      - {alertname: WeftPortsStale, eval_time: 15m, exp_alerts: []}
      - alertname: WeftPortsStale
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: "40 ports do not give Weft on a their counters."

  - name: each fault names its devices
    interval: 1m
    input_series:
      - series: 'weft_fault{code="switch_missing",device="spine01",peer=""}'
        values: 1x10
      - series: 'weft_fault{code="link_degraded",device="leaf01:7",peer="spine02:1"}'
        values: 1x10
      - series: 'weft_fault{code="bad_host_cable",device="leaf01:1",peer="gpu001 mlx5_0"}'
        values: 1x10
      - series: 'weft_fault{code="cable_drained",device="leaf01:8",peer="spine03:1"}'
        values: 1x10
      - series: 'weft_fault{code="module_alarm",device="leaf01:9",peer=""}'
        values: 1x10
      - series: 'weft_fault{code="link_flapping",device="leaf01:2",peer="gpu002 mlx5_0"}'
        values: 1x10
    alert_rule_test:
      - {alertname: InfinibandSwitchLost, eval_time: 4m, exp_alerts: []}
      - alertname: InfinibandSwitchLost
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, code: switch_missing, device: "spine01"}
            exp_annotations:
              summary: "spine01 is missing."
      - alertname: InfinibandCablingFault
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, code: link_degraded, device: "leaf01:7", peer: "spine02:1"}
            exp_annotations:
              summary: "leaf01:7 - spine02:1: link_degraded. Run weftctl topology check."
      - alertname: InfinibandBadCable
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, code: bad_host_cable, device: "leaf01:1", peer: "gpu001 mlx5_0"}
            exp_annotations:
              summary: "leaf01:1 - gpu001 mlx5_0 is bad, and carries traffic. Run weftctl cables."
      - alertname: InfinibandCableDrained
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, code: cable_drained, device: "leaf01:8", peer: "spine03:1"}
            exp_annotations:
              summary: "leaf01:8 - spine03:1 is bad, and has been drained."
      - alertname: InfinibandModuleAlarm
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, code: module_alarm, device: "leaf01:9"}
            exp_annotations:
              summary: "The module in leaf01:9 is too hot, or gets too little light."
      - alertname: InfinibandLinkFlapping
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, code: link_flapping, device: "leaf01:2", peer: "gpu002 mlx5_0"}
            exp_annotations:
              summary: "leaf01:2 - gpu002 mlx5_0 keeps going down."

  - name: an observer sees a link flap
    interval: 1m
    input_series:
      - series: 'weft_state{state="observing"}'
        values: 1x30
      - series: 'infiniband_switch_uplink_info{guid="0x1",port="7",switch="leaf01",uplink="gpu001",uplink_port="1"}'
        values: 1x30
      - series: 'infiniband_switch_port_link_downed_total{guid="0x1",port="7"}'
        values: 0+1x30
    alert_rule_test:
      - alertname: InfinibandLinkFlapping
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, code: link_flapping, guid: "0x1", port: "7", switch: leaf01, uplink: gpu001, uplink_port: "1"}
            exp_annotations:
              summary: "leaf01:7 - gpu001:1 keeps going down."

  - name: the host end of a cable counts errors, and old ones do not matter
    interval: 1m
    input_series:
      - series: 'infiniband_switch_uplink_info{guid="0x1",port="7",switch="leaf01",uplink="gpu001",uplink_port="1"}'
        values: 1x60
      - series: 'infiniband_hca_uplink_info{guid="0x2",port="1",hca="gpu001",uplink="leaf01",uplink_port="7"}'
        values: 1x60
      - series: 'infiniband_switch_port_symbol_error_total{guid="0x1",port="7"}'
        values: 5000x30
      - series: 'infiniband_hca_port_symbol_error_total{guid="0x2",port="1"}'
        values: 0+60x30
    alert_rule_test:
      - alertname: InfinibandSymbolErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, guid: "0x2", port: "1", hca: gpu001, uplink: leaf01, uplink_port: "7"}
            exp_annotations:
              summary: "gpu001:1 - leaf01:7 has symbol errors."

  - name: the switch end of a cable receives damaged packets
    interval: 1m
    input_series:
      - series: 'infiniband_switch_uplink_info{guid="0x1",port="7",switch="leaf01",uplink="gpu001",uplink_port="1"}'
        values: 1x60
      - series: 'infiniband_hca_uplink_info{guid="0x2",port="1",hca="gpu001",uplink="leaf01",uplink_port="7"}'
        values: 1x60
      - series: 'infiniband_switch_port_receive_errors_total{guid="0x1",port="7"}'
        values: 0+5x30
      - series: 'infiniband_hca_port_receive_errors_total{guid="0x2",port="1"}'
        values: 0x30
    alert_rule_test:
      - alertname: InfinibandReceiveErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, guid: "0x1", port: "7", switch: leaf01, uplink: gpu001, uplink_port: "1"}
            exp_annotations:
              summary: "leaf01:7 - gpu001:1 delivers damaged packets."

  - name: discards go on
    interval: 1m
    input_series:
      - series: 'infiniband_switch_uplink_info{guid="0x1",port="7",switch="leaf01",uplink="gpu001",uplink_port="1"}'
        values: 1x60
      - series: 'infiniband_switch_port_transmit_discards_total{guid="0x1",port="7"}'
        values: 0+50x30
    alert_rule_test:
      - {alertname: InfinibandDiscards, eval_time: 5m, exp_alerts: []}
      - alertname: InfinibandDiscards
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, guid: "0x1", port: "7", switch: leaf01, uplink: gpu001, uplink_port: "1"}
            exp_annotations:
              summary: "leaf01:7 - gpu001:1 discards packets."

  - name: a port waits for a tenth of the time, then for half
    interval: 1m
    input_series:
      - series: 'infiniband_switch_uplink_info{guid="0x1",port="7",switch="leaf01",uplink="gpu001",uplink_port="1"}'
        values: 1x60
      - series: 'infiniband_switch_port_rate_bytes_per_second{guid="0x1",port="7"}'
        values: 800x60
      - series: 'infiniband_switch_port_transmit_wait_total{guid="0x1",port="7"}'
        values: 0+600x30 21000+3000x29
    alert_rule_test:
      - {alertname: InfinibandCongestion, eval_time: 30m, exp_alerts: []}
      - alertname: InfinibandCongestion
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: info, guid: "0x1", port: "7", switch: leaf01, uplink: gpu001, uplink_port: "1"}
            exp_annotations:
              summary: "leaf01:7 - gpu001:1 waits to send for more than a quarter of the time."
