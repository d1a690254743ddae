title: Unasked claim to an address that is not plainly the sender's
name: doubtful-claim
logsource: {product: sshids, service: address_claim}
detection:
  pushed: {manner: push, contested: false}
  over_owner: {manner: [announcement, poll], contested: true}
  its_own: {owner|fieldref: sender_mac}
  told_elsewhere: {both_ways: true}
  condition: (pushed or over_owner) and not its_own and not told_elsewhere
---
title: ARP or neighbour cache kept poisoned
id: 8e3116fb-0e68-400b-ad65-a26625259eb6
name: repeated-arp-claim
author: sshids
description: A forged entry has to be renewed every few seconds, or the true owner's answers would replace it.
level: high
tags: [attack.credential-access, attack.t1557.002]
falsepositives: [Two hosts set to one address, A capture that holds replies without their requests]
correlation:
  type: value_count
  rules: [doubtful-claim]
  group-by: [vlan, src_mac, sender_ip, target_ip]
  timespan: 1m
  condition: {field: second, gte: 6}
sshids:
  behaviour: arp-spoof
  actor: src_mac
  target: target_ip
  summary: Claimed {sender_ip} {events|time} in {span} without being asked
  examples:
    match:
      {table: arp, repeat: 6, every: 2, operation: reply, dst_mac: '02:00:00:00:00:09', sender_mac: '02:00:00:00:00:01',
       sender_ip: 10.0.0.1, target_ip: 10.0.0.9}
    no_match:
      {table: arp, repeat: 60, every: 2, operation: reply, dst_mac: 'ff:ff:ff:ff:ff:ff', sender_mac: '02:00:00:00:00:01',
       sender_ip: 10.0.0.1, target_ip: 10.0.0.1}
---
title: Unasked reply from a station that has another address
name: second-address-pushed
logsource: {product: sshids, service: address_claim}
detection:
  pushed: {manner: push, contested: false, both_ways: false, addresses|gte: 2, owner: null}
  condition: pushed
---
title: Second address pushed on one host
id: 2c93833d-272e-4fd8-b704-2a557b1d6b64
name: pushed-arp-claim
author: sshids
level: high
tags: [attack.credential-access, attack.t1557.002]
falsepositives: [Proxy ARP in a capture that holds replies without their requests]
correlation:
  type: value_count
  rules: [second-address-pushed]
  group-by: [vlan, src_mac, sender_ip, target_ip]
  timespan: 30s
  condition: {field: second, gte: 3}
sshids:
  behaviour: arp-spoof
  actor: src_mac
  target: target_ip
  summary: Told {target_ip} {events|time} in {span}, unasked, that it has {sender_ip} beside its own address
  examples:
    match:
      - - &push {table: arp, repeat: 3, every: 2, operation: reply, dst_mac: '02:00:00:00:00:09',
                 sender_mac: '02:00:00:00:00:66', sender_ip: 10.0.0.1, target_ip: 10.0.0.9}
        - {<<: *push, repeat: 1, operation: request, dst_mac: 'ff:ff:ff:ff:ff:ff', sender_ip: 10.0.0.66}
    no_match: *push
