title: A minute with far more data than its peers send
name: busy-sensor
logsource: {product: sshids, service: mesh_source}
detection:
  busy: {packets|gte: 20, against_usual|gte: 10, peers|gte: 2, is_sink: false}
  condition: busy
---
title: Data flood in a sensor network
id: 855d3f1b-ac0e-55bd-b53d-409712ffd001
name: sensor-data-flood
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives:
  - A firmware update
  - A sensor of another kind, which reports far more often
correlation:
  type: value_sum
  rules: [busy-sensor]
  group-by: [node]
  timespan: 5m
  condition: {field: packets, gte: 80}
sshids:
  behaviour: udp-flood
  actor: node
  target: destination
  summary: >-
    Sent up to {max:packets} packets a minute to {destination}, where its peers send {usual}
  examples:
    match: {node: 10.0.0.1, repeat: 3, every: 60, packets: 60, usual: 1, against_usual: 60, peers: 8, is_sink: false,
            destination: 10.0.0.2}
    no_match: {node: 10.0.0.1, repeat: 3, every: 60, packets: 60, usual: 1, against_usual: 60, peers: 8, is_sink: true}
