title: Rogue IPv6 router
id: b9f2f37b-62b8-4500-a507-dbc54350154e
name: rogue-router-advertisement
author: sshids
level: high
tags: [attack.credential-access, attack.t1557]
falsepositives: [A PC that shares its connection, A new router]
logsource: {product: sshids, service: router_advertisement}
detection:
  few: {advertisers|lt: 20}
  as_default_router: {is_host: true, router_lifetime|gt: 0}
  as_resolver: {serves_dhcp: true}
  as_the_router_leaving: {borrowed: true, router_lifetime: 0}
  as_insistent_newcomer: {newcomer: true, router_lifetime|gt: 0, insistence|gte: 5}
  condition: few and 1 of as_*
sshids:
  behaviour: rogue-router
  actor: sender_mac
  target: none
  summary: Advertised itself {events|time} in {span} as the IPv6 router {sender}, on a segment that has another gateway
  examples:
    match:
      - - &router {table: icmp, type: 134, sender: 'fe80::1', sender_mac: '02:00:00:00:00:01', router_lifetime: 1800}
        - &second {<<: *router, repeat: 6, every: 5, sender: 'fe80::66', sender_mac: '02:00:00:00:00:66'}
    no_match: [[*router, {<<: *second, every: 200}], [*router, {<<: *second, router_lifetime: 0}]]
