title: Lease asked for in another's name
name: lease-for-another
logsource: {product: sshids, service: lease_request}
detection:
  unused: {used: false, src_mac|exists: true}
  condition: unused
---
title: DHCP starvation
id: 17b394c4-9139-47a6-bedc-66c0905bff0a
name: dhcp-starvation
author: sshids
level: high
tags: [attack.impact, attack.t1499, attack.t1557.003]
falsepositives: [A relay agent or wireless bridge whose clients are not in the capture]
correlation:
  type: value_count
  rules: [lease-for-another]
  group-by: [src_mac]
  timespan: 5m
  condition: {field: mac, gte: 20}
sshids:
  summary: Asked for DHCP leases for {distinct:mac|made-up client} in {span}
  examples:
    match: {table: dhcp, repeat: 20, mac: '02:00:00:00:01:{n+10}', msg_types: [DISCOVER]}
    no_match: {table: dhcp, repeat: 20, mac: '02:00:00:00:01:01', msg_types: [DISCOVER]}
---
title: Lease that is never used
name: unused-lease
logsource: {product: sshids, service: lease_request}
detection:
  unused: {used: false, src_mac: null, relayed: false}
  condition: unused
---
title: DHCP starvation from forged link addresses
id: c6a3f984-1d7e-4025-bb58-9e02d4716ac3
name: forged-dhcp-starvation
author: sshids
level: high
tags: [attack.impact, attack.t1499, attack.t1557.003]
falsepositives: [A capture of DHCP alone as the power comes back]
correlation:
  type: value_count
  rules: [unused-lease]
  group-by: [vlan]
  timespan: 1m
  condition: {field: mac, gte: 30}
sshids:
  behaviour: dhcp-starvation
  actor: none
  target: server_addr
  summary: Was asked for DHCP leases by {distinct:mac|client} in {span}, of which none used one
  examples:
    match: {table: dhcp, repeat: 30, mac: '02:00:00:00:01:{n+10}', src_mac: '02:00:00:00:01:{n+10}', msg_types: [DISCOVER]}
    no_match:
      {table: dhcp, repeat: 30, every: 20, mac: '02:00:00:00:01:{n+10}', src_mac: '02:00:00:00:01:{n+10}', msg_types: [DISCOVER]}
