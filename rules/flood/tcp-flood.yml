title: Flood of TCP segments that belong to no connection
id: 282b6bc9-75e1-4dbf-a87a-47ff272a5a56
name: tcp-flood
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives: [The first seconds of a capture between two very busy hosts]
logsource: {product: sshids, service: barrage}
detection:
  one_source: {kind: tcp, sender|exists: true, flows|gte: 1000, per_port|gte: 20}
  condition: one_source
sshids:
  summary: Sent {sum:packets|stray TCP segment} to {list:receiver} (port {list:port}) in {span}
  examples:
    match: {table: conn, repeat: 1000, every: 0.001, proto: tcp, conn_state: OTH, history: A, orig_pkts: 1, id.resp_p: 80}
    no_match: {table: conn, proto: tcp, conn_state: OTH, history: A, orig_pkts: 90000, id.resp_p: 80}
