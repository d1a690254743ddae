title: Hello flood by raised power
id: e42f8df7-99a2-533a-837d-c129f17ed0d2
name: hello-flood-power
author: sshids
level: high
tags: [attack.collection, attack.t1557]
falsepositives:
  - An antenna that was turned or replaced
  - An obstacle that was taken away
logsource: {product: sshids, service: signal_step}
detection:
  lasting: {rise|gte: 8, abruptness|gte: 0.75, above_past|gte: 8}
  sharp: {clarity|gte: 6}
  nothing_moves: {clarity|gte: 2, peer_drift|lte: 2}
  condition: lasting and (sharp or nothing_moves)
sshids:
  behaviour: hello-flood
  actor: node
  target: none
  summary: >-
    Its signal jumped from {before} to {after} dBm and stayed there, while its neighbours' did not
  examples:
    match: {node: 10.0.0.1, before: -77, after: -62, rise: 15, abruptness: 1, above_past: 15, clarity: 9, peer_drift: 0}
    no_match: {node: 10.0.0.1, before: -69, after: -55, rise: 9, abruptness: 0.6, above_past: 16, clarity: 3, peer_drift: 4}
