title: Connection to a local host that was refused or never answered
name: failed-local-connection
logsource: {product: zeek, service: conn}
detection:
  failed: {proto: tcp, conn_state: [S0, REJ, RSTOS0, SH], local_resp: true}
  condition: failed
---
title: Host sweep
id: 89143e8e-aa3c-459e-8955-34bca3f276ac
name: host-sweep
author: sshids
level: high
tags: [attack.discovery, attack.t1018]
falsepositives: [Inventory and monitoring servers]
correlation:
  type: value_count
  rules: [failed-local-connection]
  group-by: [id.orig_h, id.resp_p]
  timespan: 10m
  condition: {field: id.resp_h, gte: 20}
sshids:
  summary: Tried port {id.resp_p} on {distinct:id.resp_h|host} in {span}
  examples:
    match: {repeat: 40, proto: tcp, conn_state: S0, id.resp_h: '10.0.1.{n}', id.resp_p: 445}
    no_match: {repeat: 40, proto: tcp, conn_state: S0, id.resp_h: '198.51.100.{n}', id.resp_p: 6881}
