title: Gray hole
id: 79faff80-f2cc-5784-a438-804a20a2b8d7
name: gray-hole
description: >-
  A relay acknowledges packets and passes on only some: steadily, on and off, or for one flow.
author: sshids
level: high
tags: [attack.impact, attack.t1565.002]
falsepositives:
  - A firewall or rate limit on the relay
  - A relay that sends some packets on by a cable or a second radio
logsource: {product: sshids, service: relay_loss}
detection:
  steady: {episodes|gte: 10, excess_percent|gte: 4}
  heavy: {episodes|gte: 6, excess_percent|gte: 25}
  total: {loss_percent|gte: 95}
  condition: (steady or heavy) and not total
sshids:
  behaviour: gray-hole
  actor: node
  target: source
  summary: >-
    Accepted {accepted} {scope} to relay and dropped at least {dropped} for no visible reason; other relays drop
    {peer_percent}%
  examples:
    match: {node: 10.0.0.1, scope: packets, accepted: 500, peer_percent: 2, dropped: 95, loss_percent: 19,
            episodes: 75, excess_percent: 11}
    no_match: {node: 10.0.0.1, scope: packets, accepted: 500, peer_percent: 2, dropped: 3, loss_percent: 60,
               episodes: 3, excess_percent: 14}
