title: Ten seconds as the neighbour of many that it cannot hear
name: one-way-neighbours
logsource: {product: sshids, service: mesh_reach}
detection:
  shouts: {one_way|gte: 5, against_peers|gte: 2.5}
  condition: shouts
---
title: Hello flood that reaches distant nodes
id: c2164300-e0d3-55c1-8e94-e412939a3a8c
name: hello-flood-reach
author: sshids
level: high
tags: [attack.collection, attack.t1557]
falsepositives:
  - A node with a stronger transmitter than the rest, or a failing receiver
correlation:
  type: event_count
  rules: [one-way-neighbours]
  group-by: [node]
  timespan: 1m
  condition: {gte: 3}
sshids:
  behaviour: hello-flood
  actor: node
  target: none
  summary: >-
    Up to {max:admirers} nodes took it for a neighbour, and it could not hear {max:one_way} of them
  examples:
    match: {node: 10.0.0.1, repeat: 4, every: 10, admirers: 35, one_way: 27, against_peers: 27}
    no_match: {node: 10.0.0.1, repeat: 4, every: 10, admirers: 14, one_way: 6, against_peers: 1.2}
