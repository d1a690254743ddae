title: Rank less than a hop below every other
name: rank-of-a-root
logsource: {product: sshids, service: rank_claim}
detection:
  beside_the_best: {hops_below_best|lt: 0.4}
  condition: beside_the_best
---
title: RPL rank that no node but the root can have
id: 7cb89b1f-fc88-57fe-a9ca-207ba65eee7d
name: decreased-rank
author: sshids
level: high
tags: [attack.collection, attack.t1557]
falsepositives:
  - A second border router for the same network
correlation:
  type: event_count
  rules: [rank-of-a-root]
  group-by: [node]
  timespan: 1h
  condition: {gte: 2}
sshids:
  behaviour: sinkhole
  actor: node
  target: none
  summary: >-
    Advertised rank {min:rank} to draw traffic, though it is not the root and the best of the others is {best_other}
  examples:
    match: {node: 10.0.0.1, repeat: 3, rank: 129, best_other: 128, hops_below_best: 0.01}
    no_match: {node: 10.0.0.1, repeat: 3, rank: 256, best_other: 128, hops_below_best: 1}
