title: Telnet login that was not seen to succeed
name: telnet-failure
logsource: {product: sshids, service: login}
detection:
  tried: {protocol: Telnet, repeated: false, failed_share|gte: 0.6}
  entered: {success: true}
  condition: tried and not entered
---
title: Telnet password guessing
id: 04e34889-5454-4f18-a07a-736cd5f5a322
name: telnet-bruteforce
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [Many users behind one address]
correlation:
  type: event_count
  rules: [telnet-failure]
  group-by: [id.orig_h]
  timespan: 1h
  condition: {gte: 6}
sshids:
  summary: Failed {events|Telnet login} on {list:id.resp_h} in {span}, as {list:user}
  examples:
    match: {table: telnet, repeat: 6, success: false, user: [root, admin], password: 'guess{n}'}
    no_match: {table: telnet, repeat: 3, success: false, user: admin, password: 'typo{n}'}
