title: Sweep of an address range
id: 92ad885f-a78e-404c-bae1-6298b6394316
name: host-sweep
author: sshids
level: high
tags: [attack.discovery, attack.t1018]
falsepositives: [Inventory servers, Apps that search the LAN for a printer or a camera]
logsource: {product: sshids, service: host_probe}
detection:
  range_local: {local_resp: true, block_hosts|gte: 10, block_share|gte: 0.6}
  range_any: {block_hosts|gte: 24, block_share|gte: 0.4}
  range_scattered: {local_resp: true, proto: [tcp, icmp], hosts|gte: 30, share|gte: 0.7}
  # A poller whose answers are not in the capture looks the same, so UDP needs more.
  range_scattered_udp: {local_resp: true, proto: udp, hosts|gte: 100, share|gte: 0.7}
  monitoring: {tries|gt: 8}
  update_sharing: {id.resp_p: 7680}
  condition: 1 of range_* and not monitoring and not update_sharing
sshids:
  summary: Swept {distinct:id.resp_h|address/addresses} in {span} ({list:probed})
  examples:
    match:
      - {table: conn, repeat: 14, proto: tcp, conn_state: S0, id.resp_h: '10.0.1.{n}', id.resp_p: 445}
      - {table: conn, repeat: 30, proto: icmp, id.orig_p: 8, resp_pkts: 0, id.resp_h: '198.51.100.{n}', id.resp_p: 0}
    no_match:
      - {table: conn, repeat: 80, proto: tcp, conn_state: S0, id.resp_h: '198.51.{n}.7', id.resp_p: 6881}
      - {table: conn, repeat: 30, proto: icmp, id.orig_p: 8, resp_pkts: 1, id.resp_h: '10.0.1.{n}', id.resp_p: 0}
