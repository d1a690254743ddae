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
