title: Scanning of scattered Internet addresses
id: 778e138a-6365-4757-82b0-d7b54696e9b5
name: internet-scan
author: sshids
description: How worms look for victims. File sharing and browsers fail on many hosts too, but on other ports, or less.
level: high
tags: [attack.reconnaissance, attack.t1595.001]
falsepositives: [Research scanners, A mail server or monitor that has lost its uplink]
logsource: {product: sshids, service: host_probe}
detection:
  scattered: {local_resp: false, block_hosts|lt: 24, tries|lte: 8}
  on_login_port:
    proto: tcp
    id.resp_p: [21, 22, 23, 25, 81, 102, 135, 139, 445, 502, 1433, 2222, 2323, 2375, 3306, 3389, 4899, 5432, 5555,
                5900, 6379, 7547, 8291, 27017, 37215, 52869]
    hosts|gte: 20
    share|gte: 0.6
  on_udp_service: {proto: udp, id.resp_p: [19, 69, 111, 137, 161, 623, 1434, 1900, 5060, 11211], hosts|gte: 50, share|gte: 0.8}
  on_any_port: {style: [SYN, ICMP], hosts|gte: 200, share|gte: 0.85}
  peer_to_peer: {id.resp_p: [4662, 6346, 6348, 6881, 6882, 6889, 7680, 8333, 9001, 30303, 51413]}
  condition: scattered and 1 of on_* and not peer_to_peer
sshids:
  behaviour: host-sweep
  target: none
  summary: Tried {list:probed} on {distinct:id.resp_h|Internet address/Internet addresses} in {span}, and few answered
  examples:
    match: {table: conn, repeat: 25, proto: tcp, conn_state: S0, id.resp_h: '{n+30}.51.100.7', id.resp_p: 23}
    no_match:
      - {table: conn, repeat: 250, proto: tcp, conn_state: S0, id.resp_h: '198.{n}.100.7', id.resp_p: 6881}
      - {table: conn, repeat: 60, proto: tcp, conn_state: S0, id.resp_h: '198.{n}.100.7', id.resp_p: 443}
