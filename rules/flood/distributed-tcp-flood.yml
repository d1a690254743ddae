title: Flood of stray TCP segments from spoofed or countless sources
id: 38553fca-e6db-4893-9475-02a000e93d21
name: distributed-tcp-flood
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives: [A very busy server whose replies are not in the capture]
logsource: {product: sshids, service: barrage}
detection:
  many_sources: {kind: tcp, sender: null, sources|gte: 400}
  fast: {kind: tcp, sender: null, flows|gte: 1000, per_second|gte: 2000}
  condition: many_sources or fast
sshids:
  behaviour: tcp-flood
  actor: none
  summary: Was sent {sum:packets|stray TCP segment} in {span}, from up to {max:sources|source} in ten seconds
  examples:
    match:
      {table: conn, repeat: 400, every: 0.01, proto: tcp, conn_state: OTH, history: A, orig_pkts: 1, id.orig_h: '2001:db8::{n}'}
    no_match:
      {table: conn, repeat: 400, every: 0.01, proto: tcp, conn_state: OTH, history: Dda, orig_pkts: 1, id.orig_h: '2001:db8::{n}'}
