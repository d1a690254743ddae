title: Ten seconds with a search for an absent host
name: absent-hosts-sought
logsource: {product: sshids, service: mesh_control}
detection:
  absent: {kind: request, absent_targets|gte: 1}
  condition: absent
---
title: Route requests for hosts that do not exist
id: 9447f738-f410-5c74-844d-871036b53c5a
name: rreq-absent-hosts
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives:
  - An authorised sweep of the mesh
correlation:
  type: value_sum
  rules: [absent-hosts-sought]
  group-by: [node]
  timespan: 2m
  condition: {field: absent_targets, gte: 15}
sshids:
  behaviour: rreq-flood
  actor: node
  target: none
  summary: >-
    Made the whole network search for {sum:absent_targets} addresses that nobody has, in {span}
  examples:
    match: {node: 10.0.0.1, repeat: 3, every: 10, kind: request, absent_targets: 10}
    no_match: {node: 10.0.0.1, repeat: 2, every: 10, kind: request, absent_targets: 3}
