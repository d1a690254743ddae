title: Ping flood
id: 07a4665c-0a6a-4f2a-b8fa-daba9b379720
name: icmp-flood
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives: [A link test with rapid pings]
logsource: {product: sshids, service: barrage}
detection:
  one_source: {kind: icmp, sender|exists: true}
  by_rate: {rate|gte: 400}
  by_speed: {per_second|gte: 200, packets|gte: 200}
  by_size: {size|gte: 10000}
  condition: one_source and 1 of by_*
sshids:
  summary: Sent {sum:packets|ping} to {list:receiver} in {span}
  examples:
    match:
      - &pings {table: conn, proto: icmp, id.orig_p: 8, id.resp_p: 0, orig_pkts: 2000, resp_pkts: 2000, duration: 2}
      - {<<: *pings, orig_pkts: 250, resp_pkts: 250, duration: 0.3}
    no_match: {table: conn, proto: icmp, id.orig_p: 8, id.resp_p: 0, orig_pkts: 2000, resp_pkts: 2000, duration: 400}
