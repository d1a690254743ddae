title: Version heard before the root announced it
name: version-ahead-of-root
logsource: {product: sshids, service: version_claim}
detection:
  unrefuted: {contradicted: false}
  condition: unrefuted
---
title: RPL versions that keep coming from one node
id: dc0316a9-b01d-5411-9097-74fc9a7fc89c
name: version-number-repeated
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives:
  - A root that raises the version often and is seldom heard
correlation:
  type: event_count
  rules: [version-ahead-of-root]
  group-by: [node]
  timespan: 10m
  condition: {gte: 4}
sshids:
  behaviour: version-number
  actor: node
  target: root
  summary: >-
    Was the first to announce {events|new version}, ahead of the root, forcing the network to rebuild
  examples:
    match: {node: 10.0.0.1, repeat: 5, every: 20, contradicted: false}
    no_match: {node: 10.0.0.1, contradicted: false}
