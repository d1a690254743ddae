title: Forged AODV route reply
id: 48609049-d823-5dbe-9589-c1ff084cbf5c
name: forged-route-reply
author: sshids
level: high
tags: [attack.collection, attack.t1557]
falsepositives:
  - A destination that restarts just after it is first heard of
logsource: {product: sshids, service: route_claim}
detection:
  unrefuted: {belied_by: null}
  condition: not unrefuted
sshids:
  behaviour: sinkhole
  actor: node
  target: asker
  summary: >-
    Offered {asker} a route to {destination} with sequence number {sequence}, {lead} ahead of any other; {belied_by}
  examples:
    match: {node: 10.0.0.1, asker: 10.0.0.2, destination: 10.0.0.4, sequence: 100, lead: 100,
            belied_by: the destination itself then gave 3}
    no_match: {node: 10.0.0.1, sequence: 100, lead: 100}
