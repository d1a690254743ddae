title: Reflection flood
id: 3c3a01fc-f469-4021-9ba8-eb75c4d50e3d
name: reflection-flood
author: sshids
description: The senders answer requests that were forged in the victim's name, so none of them is blamed.
level: high
tags: [attack.impact, attack.t1498.002]
falsepositives: [A busy resolver whose queries are not in the capture]
logsource: {product: sshids, service: barrage}
detection:
  reflected: {kind: reflection}
  by_sources: {sources|gte: 100, rate|gte: 300}
  by_size: {port: [17, 19, 53, 111, 123, 137, 161, 389, 520, 1434, 1900, 3283, 3702, 5353, 11211], size|gte: 900}
  by_rate: {port: [17, 19, 53, 111, 123, 137, 389, 520, 1434, 1900, 3283, 3702, 5353, 11211], size|gte: 300, rate|gte: 1000}
  by_speed: {sources|gte: 10, packets|gte: 1000, per_second|gte: 2000}
  by_burst: {sources|gte: 50, packets|gte: 200, per_second|gte: 1000}
  by_echoes: {port: [0, 8], sources|gte: 3, rate|gte: 1000}
  condition: reflected and 1 of by_*
sshids:
  actor: none
  summary: Was sent {sum:packets|reply/replies} that it had not asked for in {span}, from port {port} of up to {max:sources|host}
  examples:
    match: {table: conn, proto: udp, conn_state: SHR, id.resp_p: 53, orig_pkts: 0, resp_pkts: 200, resp_ip_bytes: 600000}
    no_match: {table: conn, proto: udp, conn_state: SHR, id.resp_p: 53, orig_pkts: 0, resp_pkts: 200, resp_ip_bytes: 30000}
