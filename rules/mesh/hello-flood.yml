title: Ten seconds with too many hellos
name: hello-burst
logsource: {product: sshids, service: mesh_control}
detection:
  hello: {kind: hello}
  fast: {against_usual|gte: 2.5}
  faster_than_before: {against_usual|gte: 1.7, against_self|gte: 1.7}
  condition: hello and (fast or faster_than_before)
---
title: Hello flood
id: 0384c9cf-928d-57ff-bbab-a1ad38096506
name: hello-flood
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives:
  - A node set to a much shorter hello interval than its neighbours
correlation:
  type: value_sum
  rules: [hello-burst]
  group-by: [node]
  timespan: 1m
  condition: {field: against_usual, gte: 5}
sshids:
  behaviour: hello-flood
  actor: node
  target: none
  summary: >-
    Sent {sum:messages} {protocol} hellos in {span}, up to {max:messages} in ten seconds where {usual} is usual
  examples:
    match: {node: 10.0.0.1, protocol: aodv, usual: 10, repeat: 3, every: 10, kind: hello, messages: 40, against_usual: 4}
    no_match: {node: 10.0.0.1, protocol: aodv, usual: 10, repeat: 9, every: 10, kind: hello, messages: 12, against_usual: 1.2}
