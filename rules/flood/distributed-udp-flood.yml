title: UDP flood from spoofed or countless sources
id: 6e9594d5-598f-4e3b-a731-e6e662bf221f
name: distributed-udp-flood
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives: [A busy server whose replies are not in the capture]
logsource: {product: sshids, service: barrage}
detection:
  unnamed: {kind: [udp, ip], sender: null}
  by_sources: {rate|gte: 300, sources|gte: 250}
  by_rate: {per_second|gte: 2000, packets|gte: 1000, sources|gte: 10}
  by_burst: {per_second|gte: 1000, packets|gte: 200, sources|gte: 50}
  collector: {port: [162, 514, 2055, 4739, 6343, 8125]}
  condition: unnamed and 1 of by_* and not collector
sshids:
  behaviour: udp-flood
  actor: none
  summary: Was sent {sum:packets|unanswered datagram} in {span}, from up to {max:sources|source} in ten seconds
  examples:
    match:
      - &flood {table: conn, repeat: 400, every: 0.01, proto: udp, conn_state: S0, id.orig_h: '2001:db8::{n}', id.resp_p: 80}
      - {<<: *flood, repeat: 220, every: 0.0005}
    no_match: {table: conn, repeat: 400, every: 0.01, proto: udp, conn_state: SF, id.orig_h: '2001:db8::{n}', id.resp_p: 53}
