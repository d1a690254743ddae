title: Connection that was refused or never answered
name: failed-connection
logsource: {product: zeek, service: conn}
detection:
  failed: {proto: tcp, conn_state: [S0, REJ, RSTOS0, SH]}
  condition: failed
---
title: Port scan
id: 6b63628a-2da8-482a-b73a-67b759b1368a
name: port-scan
author: sshids
level: high
tags: [attack.discovery, attack.t1046]
falsepositives: [An authorised vulnerability scanner]
correlation:
  type: value_count
  rules: [failed-connection]
  group-by: [id.orig_h, id.resp_h]
  timespan: 10m
  condition: {field: id.resp_p, gte: 20}
sshids:
  summary: Probed {distinct:id.resp_p|closed port} on {id.resp_h} in {span}
  examples:
    match: {repeat: 40, proto: tcp, conn_state: REJ, id.resp_p: '{n}'}
    no_match: {repeat: 40, proto: tcp, conn_state: S0, id.resp_p: 443}
