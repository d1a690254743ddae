title: Ten seconds with too many route requests
name: request-burst
logsource: {product: sshids, service: mesh_control}
detection:
  requests: {kind: request, against_usual|gte: 5}
  condition: requests
---
title: Route request flood
id: efeb254a-9f66-55d4-8d08-b87905a28f85
name: rreq-flood
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives:
  - A gateway that has lost its routes to many nodes at once
correlation:
  type: value_sum
  rules: [request-burst]
  group-by: [node]
  timespan: 1m
  condition: {field: against_usual, gte: 12}
sshids:
  behaviour: rreq-flood
  actor: node
  target: none
  summary: >-
    Began {sum:messages} route requests in {span}, up to {max:messages} in ten seconds where {usual} is usual
  examples:
    match: {node: 10.0.0.1, protocol: aodv, usual: 10, repeat: 3, every: 10, kind: request, messages: 80, against_usual: 8}
    no_match: {node: 10.0.0.1, protocol: aodv, usual: 10, repeat: 6, every: 10, kind: request, messages: 30, against_usual: 3}
