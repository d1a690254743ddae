title: DHCP server that offers itself in place of the gateway
id: d4935de6-c737-41d6-8b5f-ca80ce817c34
name: usurping-dhcp
author: sshids
description: A rogue has no race to win once the true server is starved, or if its offers are not in the capture.
level: high
tags: [attack.credential-access, attack.t1557.003]
falsepositives: [A home router plugged in by mistake, A gateway that is replaced during the capture]
logsource: {product: sshids, service: usurping_offer}
detection:
  usurps: {gateway|exists: true}
  condition: usurps
sshids:
  behaviour: rogue-dhcp
  actor: [server_mac, server_addr]
  target: mac
  summary: Offered itself as gateway to {distinct:mac|client}, on a network that used {gateway}
  examples:
    match: &offer {server_addr: 10.0.0.66, mac: '02:00:00:00:00:09', gateway: 10.0.0.1}
    no_match: {<<: *offer, gateway: null}
