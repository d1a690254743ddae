title: Claim to an address that its owner still uses
id: 439872cf-c6ec-4b6b-a6a6-51e0ebe915cc
name: address-conflict
author: sshids
level: medium
tags: [attack.credential-access, attack.t1557.002]
falsepositives: [Two hosts set to one address, Proxy ARP, A sleep proxy, A failover and its return]
logsource: {product: sshids, service: address_claim}
detection:
  conflict: {owner_stays: true, manner: [answer, announcement, poll]}
  condition: conflict
sshids:
  behaviour: arp-spoof
  actor: src_mac
  target: owner
  summary: Claimed {list:sender_ip} while {list:owner} was using it
  examples:
    match:
      - - &owner {table: arp, operation: request, dst_mac: 'ff:ff:ff:ff:ff:ff', src_mac: '02:00:00:00:00:07',
                  sender_mac: '02:00:00:00:00:07', sender_ip: 10.0.0.7, target_ip: 10.0.0.9}
        - &rival {table: arp, operation: request, dst_mac: 'ff:ff:ff:ff:ff:ff', sender_mac: '02:00:00:00:00:01',
                  sender_ip: 10.0.0.7, target_ip: 10.0.0.7}
        - *owner
    no_match: [[*owner, *rival]]
