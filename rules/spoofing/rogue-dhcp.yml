title: Rogue DHCP server
id: b73ee788-d7c4-4c6c-bca2-9d10dc0116b6
name: rogue-dhcp
author: sshids
description: Redundant servers give the same gateway.
level: high
tags: [attack.credential-access, attack.t1557.003]
falsepositives: [A home router plugged in by mistake, Two subnets on one segment]
logsource: {product: sshids, service: rival_offer}
detection:
  gateway: {other_router: true}
  condition: gateway
sshids:
  actor: [server_mac, server_addr]
  target: mac
  summary: Offered {distinct:mac|client} the gateway {routers}, where the DHCP server {usual_server} gives {usual_routers}
  examples:
    match: &offers
      {table: dhcp, mac: '02:00:00:00:00:09', servers: [10.0.0.66, 10.0.0.2], routers: [10.0.0.66, 10.0.0.1],
       server_macs: ['02:00:00:00:00:66', '02:00:00:00:00:02'], name_servers: [10.0.0.2, 10.0.0.2]}
    no_match: {<<: *offers, routers: [10.0.0.1, 10.0.0.1]}
