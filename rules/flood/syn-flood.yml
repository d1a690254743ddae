title: SYN flood
id: cc456367-72f0-44b1-9ea9-0e1f0995331b
name: syn-flood
author: sshids
level: high
tags: [attack.impact, attack.t1499.001]
falsepositives: [A load test, A client that reconnects without a pause]
logsource: {product: sshids, service: barrage}
detection:
  # A port scan sends as many, but one or two to each port.
  one_source: {kind: syn, sender|exists: true, rate|gte: 200, per_port|gte: 20}
  condition: one_source
sshids:
  summary: Sent {sum:packets|SYN} to {list:receiver} (port {list:port}) in {span}, and used none of the connections
  examples:
    match: {table: conn, repeat: 300, every: 0.01, proto: tcp, conn_state: S0, id.resp_p: 80}
    no_match: {table: conn, repeat: 300, every: 0.01, proto: tcp, conn_state: S0, id.resp_p: '{n}'}
