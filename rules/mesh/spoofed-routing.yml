title: Routing message in another node's name
id: 147d47c8-778f-51bd-a860-8c31459bdd49
name: spoofed-routing
author: sshids
level: high
tags: [attack.collection, attack.t1557]
falsepositives:
  - Two nodes given the same address by mistake
logsource: {product: sshids, service: borrowed_name}
detection:
  borrowed: {name|exists: true}
  condition: borrowed
sshids:
  behaviour: routing-spoof
  actor: node
  target: owner
  summary: >-
    Sent {events|routing message} ({protocol}) as {list:name}, while the owner was still using that name
  examples:
    match: {node: 10.0.0.1, protocol: ospf, name: 10.0.0.9, owner: 10.0.0.9}
    no_match: {node: 10.0.0.1, protocol: ospf}
