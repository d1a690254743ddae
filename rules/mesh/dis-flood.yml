title: RPL solicitation flood
id: cd508adf-dd68-5070-af5e-63bee2ba477f
name: dis-flood
description: >-
  Each solicitation makes every neighbour advertise again, which drains their batteries.
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives:
  - A node that cannot join, set to ask every few seconds
logsource: {product: sshids, service: mesh_control}
detection:
  soliciting: {kind: dis, against_usual|gte: 4}
  condition: soliciting
sshids:
  behaviour: hello-flood
  actor: node
  target: none
  summary: >-
    Sent {sum:messages} RPL solicitations (DIS), up to {max:messages} a minute where {usual} is usual
  examples:
    match: {node: 10.0.0.1, kind: dis, messages: 120, usual: 4, against_usual: 30}
    no_match: {node: 10.0.0.1, kind: dis, messages: 2, usual: 4, against_usual: 0.5}
