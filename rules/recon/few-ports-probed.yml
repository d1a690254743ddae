title: A few unrelated services tried
id: 32bb7aa1-6506-426a-a637-926e44ee17c2
name: few-ports-probed
author: sshids
level: low
tags: [attack.discovery, attack.t1046]
falsepositives: [Monitoring of a host that is down, An administrator looking for a way in]
logsource: {product: sshids, service: port_probe}
detection:
  few: {proto: tcp, services: [3, 4], closed_services|gte: 2, tries|lte: 4, seconds|lte: 60, ports|lt: 30}
  condition: few
sshids:
  behaviour: port-scan
  summary: Tried {distinct:id.resp_p|port} ({list:id.resp_p}) on {list:id.resp_h} in {span}
  examples:
    match: {table: conn, repeat: 4, proto: tcp, conn_state: REJ, id.resp_p: [22, 23, 80, 445]}
    no_match: {table: conn, repeat: 4, proto: tcp, conn_state: REJ, id.resp_p: [80, 443, 8080, 8443]}
---
title: A few unrelated services tried on several hosts
id: 92aba9a9-552a-4094-8dbd-a9faa62c1afa
name: few-ports-swept
author: sshids
level: high
tags: [attack.discovery, attack.t1046]
falsepositives: [An inventory tool]
correlation:
  type: value_count
  rules: [few-ports-probed]
  generate: true
  group-by: [id.orig_h]
  timespan: 10m
  condition: {field: id.resp_h, gte: 4}
sshids:
  behaviour: port-scan
  summary: Tried the ports {list:id.resp_p} on {distinct:id.resp_h|host} in {span}
  examples:
    match: &few {table: conn, repeat: 20, proto: tcp, conn_state: REJ, id.resp_p: [22, 23, 80, 445],
                 id.resp_h: [10.0.0.2, 10.0.0.3, 10.0.0.4, 10.0.0.5, 10.0.0.6]}
    no_match: {<<: *few, id.resp_h: 10.0.0.2}
