title: Ping flood from spoofed or countless sources
id: c3c20e29-20d1-47e3-baef-bc9ee60ecb3f
name: distributed-icmp-flood
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives: [A gateway that hundreds of hosts monitor]
logsource: {product: sshids, service: barrage}
detection:
  unnamed: {kind: icmp, sender: null}
  by_sources: {sources|gte: 200}
  by_rate: {per_second|gte: 500, packets|gte: 500}
  condition: unnamed and 1 of by_*
sshids:
  behaviour: icmp-flood
  actor: none
  summary: Was sent {sum:packets|ping} in {span}, from up to {max:sources|source} in ten seconds
  examples:
    match: {table: conn, repeat: 220, every: 0.01, proto: icmp, id.orig_p: 8, id.orig_h: '{n}.2.3.4'}
    no_match: {table: conn, repeat: 220, proto: icmp, id.orig_p: 8, id.orig_h: '{n}.2.3.4'}
