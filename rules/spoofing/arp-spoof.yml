title: ARP or neighbour poisoning
id: 04bed08f-b1d3-4344-957f-16094a3bc629
name: arp-spoof
author: sshids
description: >-
  Tells one host, unasked, that another's address is its own. A failover or a new lease is announced to everyone, and
  proxy ARP only answers.
level: high
tags: [attack.credential-access, attack.t1557.002]
falsepositives: [Link bonding that balances load by ARP, A firewall cluster that fails over by unicast]
logsource: {product: sshids, service: address_claim}
detection:
  between_two: {both_ways: true}
  takes_traffic: {diverts: true, addresses|gte: 2}
  takes_address: {manner: push, contested: true}
  its_own: {owner|fieldref: sender_mac}
  condition: (between_two or 1 of takes_*) and not its_own
sshids:
  behaviour: arp-spoof
  actor: src_mac
  target: target_ip
  summary: Told {list:target_ip}, unasked, that it is {list:sender_ip} ({events|forged reply/forged replies} in {span})
  examples:
    match:
      {table: arp, repeat: 2, operation: reply, dst_mac: '02:00:00:00:00:09', sender_mac: '02:00:00:00:00:01',
       sender_ip: [10.0.0.8, 10.0.0.9], target_ip: [10.0.0.9, 10.0.0.8]}
    no_match:
      {table: arp, repeat: 2, operation: reply, dst_mac: '02:00:00:00:00:09', sender_mac: '02:00:00:00:00:01',
       sender_ip: [10.0.0.7, 10.0.0.8], target_ip: 10.0.0.9}
