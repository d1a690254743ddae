title: Second DHCP server that gives other resolvers
id: 47682dfa-3891-4c36-b20e-c33bf9c73baf
name: rival-dhcp-resolver
author: sshids
level: medium
tags: [attack.credential-access, attack.t1557.003]
falsepositives: [Redundant servers that each name only themselves as resolver]
logsource: {product: sshids, service: rival_offer}
detection:
  resolver: {other_router: false, other_resolver: true}
  condition: resolver
sshids:
  behaviour: rogue-dhcp
  actor: [server_mac, server_addr]
  target: mac
  summary: Offered {distinct:mac|client} the resolver {name_servers}, which the DHCP server {usual_server} does not give
  examples:
    match: &offers
      {table: dhcp, mac: '02:00:00:00:00:09', servers: [10.0.0.66, 10.0.0.2], routers: [10.0.0.1, 10.0.0.1],
       server_macs: ['02:00:00:00:00:66', '02:00:00:00:00:02'], name_servers: [10.0.0.66, 10.0.0.1]}
    no_match: {<<: *offers, name_servers: [10.0.0.66 10.0.0.2, 10.0.0.2 10.0.0.66]}
