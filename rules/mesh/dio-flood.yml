title: RPL advertisement flood
id: 4c28fcf3-d68e-56e9-aa94-75cba85eba94
name: dio-flood
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives:
  - A node with a very short Trickle interval that keeps changing parent
logsource: {product: sshids, service: mesh_control}
detection:
  advertising: {kind: dio, against_usual|gte: 4, provoked: false}
  condition: advertising
sshids:
  behaviour: hello-flood
  actor: node
  target: none
  summary: >-
    Sent {sum:messages} RPL advertisements (DIO), up to {max:messages} a minute where {usual} is usual
  examples:
    match: {node: 10.0.0.1, kind: dio, messages: 120, usual: 8, against_usual: 15, provoked: false}
    no_match: {node: 10.0.0.1, kind: dio, messages: 120, usual: 8, against_usual: 15, provoked: true}
