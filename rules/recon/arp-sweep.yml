title: Host's search for an address that is never heard
name: vain-search
logsource: {product: sshids, service: neighbour_search}
detection:
  vain: {absent: true, from_router: false, own_addresses|lte: 3}
  condition: vain
---
title: ARP or neighbour sweep
id: fa95ec2b-b948-4b9f-91ff-563a9ef50c8d
name: arp-sweep
author: sshids
level: high
tags: [attack.discovery, attack.t1018]
falsepositives: [Inventory servers, A router whose routed traffic is not in the capture]
correlation:
  type: value_count
  rules: [vain-search]
  group-by: [src_mac, block]
  timespan: 30m
  condition: {field: target_ip, gte: 24}
sshids:
  behaviour: host-sweep
  target: none
  summary: Searched the link for {distinct:target_ip|unused address/unused addresses} in {span}, from {target_ip} on
  examples:
    match: {table: arp, repeat: 30, operation: request, sender_ip: 10.0.0.200, target_ip: '10.0.0.{n}'}
    no_match: {table: arp, repeat: 90, operation: request, sender_ip: 10.0.0.200, target_ip: '10.0.0.{n%9}'}
