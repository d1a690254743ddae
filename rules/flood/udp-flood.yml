title: UDP flood
id: 9ed98366-f394-4437-80fc-6227247da6de
name: udp-flood
author: sshids
description: Media and tunnels also run one way, so a single flow has to be refused, on a service's port, or very fast.
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives: [A bandwidth test, One direction of a fast tunnel or video stream]
logsource: {product: sshids, service: barrage}
detection:
  one_source: {kind: udp, sender|exists: true}
  by_flows: {flows|gte: 500, per_port|gte: 20}
  by_random_ports: [{flows|gte: 2000, size|gte: 100}, {flows|gte: 500, size|gte: 500}]
  by_refusal: {refused: true, rate|gte: 1000, per_port|gte: 20}
  by_service: {port|lt: 1024, rate|gte: 2000, per_port|gte: 20}
  by_rate: {per_second|gte: 5000, packets|gte: 3000, per_port|gte: 20}
  one_way_by_design: {port: [162, 443, 500, 514, 2055, 2152, 4500, 4739, 4789, 6081, 6343, 8125], refused: false}
  condition: one_source and 1 of by_* and not one_way_by_design
sshids:
  summary: Sent {sum:packets|unanswered UDP packet} to {list:receiver} (port {list:port}) in {span}
  examples:
    match: {table: conn, proto: udp, conn_state: S0, id.resp_p: 80, orig_pkts: 20000, duration: 20}
    no_match: {table: conn, proto: udp, conn_state: S0, id.resp_p: 5004, orig_pkts: 20000, duration: 20}
