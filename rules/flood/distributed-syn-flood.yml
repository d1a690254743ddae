title: SYN flood from spoofed or countless sources
id: deadee84-7ad0-46eb-ab65-4fc9fe51d507
name: distributed-syn-flood
author: sshids
level: high
tags: [attack.impact, attack.t1498.001]
falsepositives: [A popular server that has just gone down]
logsource: {product: sshids, service: barrage}
detection:
  many_sources: {kind: syn, sender: null, rate|gte: 150, sources|gte: 50}
  burst: {kind: syn, sender: null, per_second|gte: 400, sources|gte: 80}
  heavy_sources: {kind: syn, sender: null, rate|gte: 1000, per_port|gte: 20}
  condition: 1 of them
sshids:
  behaviour: syn-flood
  actor: none
  summary: Was sent {sum:packets|SYN} on port {port} in {span}, from up to {max:sources|source} in ten seconds
  examples:
    match:
      - &flood {table: conn, repeat: 200, every: 0.01, proto: tcp, conn_state: S0, id.orig_h: '{n}.2.3.4', id.resp_p: 80}
      - {<<: *flood, repeat: 100, every: 0.001}
    no_match:
      {table: conn, repeat: 200, every: 0.01, proto: tcp, conn_state: SF, orig_bytes: 300, id.orig_h: '{n}.2.3.4', id.resp_p: 80}
