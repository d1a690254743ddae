title: Black hole
id: c4a01add-46d5-5c15-9232-12332dd23989
name: black-hole
description: >-
  A relay acknowledges packets and passes on next to none, for longer than a lost route would explain.
author: sshids
level: high
tags: [attack.impact, attack.t1565.002]
falsepositives:
  - A firewall or rate limit on the relay
  - A relay that sends some packets on by a cable or a second radio
logsource: {product: sshids, service: relay_loss}
detection:
  total: {loss_percent|gte: 95, episodes|gte: 4, excess_percent|gte: 25}
  condition: total
sshids:
  behaviour: black-hole
  actor: node
  target: source
  summary: >-
    Accepted {accepted} {scope} to relay and dropped {dropped} while staying on the air; other relays drop
    {peer_percent}%
  examples:
    match: {node: 10.0.0.1, scope: packets, accepted: 500, peer_percent: 2, dropped: 500, loss_percent: 100,
            episodes: 50, excess_percent: 86}
    no_match: {node: 10.0.0.1, scope: packets, accepted: 500, peer_percent: 2, dropped: 500, loss_percent: 100,
               episodes: 2, excess_percent: 23}
