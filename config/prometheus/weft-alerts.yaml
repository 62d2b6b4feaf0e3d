# Prometheus alert rules for Weft. They expect the scrape job to be called "weft", and need no more than
# detail=brief. After a change, run: promtool test rules weft-alerts-test.yaml
groups:
  - name: weft
    rules:
      - alert: WeftDown
        expr: up{job="weft"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: >-
            Weft on {{ $labels.instance }} does not answer scrapes.

      - alert: WeftNoMaster
        expr: sum by (job) (weft_state{state=~"master|observing"}) == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: >-
            No Weft of job {{ $labels.job }} is master.

      - alert: WeftProblem
        expr: weft_problems{severity="error"} > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: >-
            Weft on {{ $labels.instance }} reports {{ $labels.code }}. Run weftctl status.

      - alert: WeftSmpLoss
        expr: |
          rate(weft_smps_lost_total[10m]) > 0.05 * sum without (method) (rate(weft_smps_sent_total[10m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            More than 5% of the SMPs from {{ $labels.instance }} get no answer.

      - alert: WeftCountersStopped
        expr: weft_counters_image_age_seconds > 5 * weft_counters_interval_seconds
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: >-
            Weft on {{ $labels.instance }} takes no new images of the counters.

      - alert: WeftCountersOverrun
        expr: weft_counters_sweep_duration_seconds > weft_counters_interval_seconds
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            Weft on {{ $labels.instance }} takes longer than counters.interval to read the counters.

      - alert: WeftPortsStale
        expr: weft_counters_stale_ports > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value }} ports do not give Weft on {{ $labels.instance }} their counters.

  - name: infiniband
    rules:
      # These wait for longer than a switch takes to reboot.
      - alert: InfinibandSwitchLost
        expr: weft_fault{code="switch_missing"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.device }} is missing.

      - alert: InfinibandCablingFault
        expr: weft_fault{code=~"trunk_missing|cable_moved|link_degraded|rail_missing|rail_on_wrong_leaf"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.device }} - {{ $labels.peer }}: {{ $labels.code }}. Run weftctl topology check.

      - alert: InfinibandBadCable
        expr: weft_fault{code=~"bad_cable|bad_host_cable"}
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.device }} - {{ $labels.peer }} is bad, and carries traffic. Run weftctl cables.

      - alert: InfinibandCableDrained
        expr: weft_fault{code="cable_drained"}
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.device }} - {{ $labels.peer }} is bad, and has been drained.

      - alert: InfinibandModuleAlarm
        expr: weft_fault{code="module_alarm"}
        labels: {severity: warning}
        annotations:
          summary: >-
            The module in {{ $labels.device }} is too hot, or gets too little light.

      - alert: InfinibandLinkFlapping
        expr: weft_fault{code="link_flapping"}
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.device }} - {{ $labels.peer }} keeps going down.

      # An observer damps nothing, so this goes by the counters. A reboot takes a link down once or twice.
      - alert: InfinibandLinkFlapping
        expr: |
          (increase(infiniband_switch_port_link_downed_total[30m]) > 2.5)
          * on (instance, guid, port) group_left (switch, uplink, uplink_port) infiniband_switch_uplink_info
          and on (instance) weft_state{state="observing"} == 1
        labels: {severity: warning, code: link_flapping}
        annotations:
          summary: >-
            {{ $labels.switch }}:{{ $labels.port }} - {{ $labels.uplink }}:{{ $labels.uplink_port }} keeps going down.

      - alert: InfinibandSymbolErrors
        expr: |
          ((increase(infiniband_switch_port_symbol_error_total[10m])
            or increase(infiniband_hca_port_symbol_error_total[10m])) > 100)
          * on (instance, guid, port) group_left (switch, hca, uplink, uplink_port)
            (infiniband_switch_uplink_info or infiniband_hca_uplink_info)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.switch }}{{ $labels.hca }}:{{ $labels.port }} - {{ $labels.uplink }}:{{ $labels.uplink_port }}
            has symbol errors.

      - alert: InfinibandReceiveErrors
        expr: |
          ((increase(infiniband_switch_port_receive_errors_total[10m])
            or increase(infiniband_hca_port_receive_errors_total[10m])) > 10)
          * on (instance, guid, port) group_left (switch, hca, uplink, uplink_port)
            (infiniband_switch_uplink_info or infiniband_hca_uplink_info)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.switch }}{{ $labels.hca }}:{{ $labels.port }} - {{ $labels.uplink }}:{{ $labels.uplink_port }}
            delivers damaged packets.

      - alert: InfinibandDiscards
        expr: |
          ((increase(infiniband_switch_port_transmit_discards_total[10m])
            or increase(infiniband_hca_port_transmit_discards_total[10m])) > 100)
          * on (instance, guid, port) group_left (switch, hca, uplink, uplink_port)
            (infiniband_switch_uplink_info or infiniband_hca_uplink_info)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.switch }}{{ $labels.hca }}:{{ $labels.port }} - {{ $labels.uplink }}:{{ $labels.uplink_port }}
            discards packets.

      # A tick of waiting is worth 8 bytes, as on NVIDIA Quantum switches.
      - alert: InfinibandCongestion
        expr: |
          (8 * rate(infiniband_switch_port_transmit_wait_total[5m])
            / infiniband_switch_port_rate_bytes_per_second > 0.25)
          * on (instance, guid, port) group_left (switch, uplink, uplink_port) infiniband_switch_uplink_info
        for: 15m
        labels: {severity: info}
        annotations:
          summary: >-
            {{ $labels.switch }}:{{ $labels.port }} - {{ $labels.uplink }}:{{ $labels.uplink_port }}
            waits to send for more than a quarter of the time.
