title: Packet of an uncommon IP protocol
name: uncommon-protocol
logsource: {product: zeek, service: conn}
detection:
  uncommon: {proto: unknown_transport, orig_pkts|lte: 6}
  condition: uncommon
---
title: IP protocol scan
id: 29280030-c5e1-4473-8bbb-a8834a270b5d
name: protocol-scan
author: sshids
level: high
tags: [attack.discovery, attack.t1046]
falsepositives: [An authorised vulnerability scanner]
correlation:
  type: value_count
  rules: [uncommon-protocol]
  group-by: [id.orig_h, id.resp_h]
  timespan: 1h
  condition: {field: ip_proto, gte: 8}
sshids:
  behaviour: port-scan
  summary: Probed {distinct:ip_proto|IP protocol} on {id.resp_h} in {span}
  examples:
    match: {repeat: 20, proto: unknown_transport, orig_pkts: 1, ip_proto: '{n+20}'}
    no_match: {repeat: 20, proto: unknown_transport, orig_pkts: 1, ip_proto: [47, 50, 51]}
