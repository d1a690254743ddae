title: SMTP login refused
name: smtp-failure
logsource: {product: sshids, service: login}
detection:
  failed: {protocol: SMTP, success: false, repeated: false, failed_share|gte: 0.6}
  condition: failed
---
title: SMTP password guessing
id: 54b48f87-e3b9-47d1-b7a9-8df6525cb6f9
name: smtp-bruteforce
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [Many users behind one address]
correlation:
  type: event_count
  rules: [smtp-failure]
  group-by: [id.orig_h]
  timespan: 1h
  condition: {gte: 8}
sshids:
  summary: Failed {events|SMTP login} on {list:id.resp_h} in {span}, as {list:user}
  examples:
    match: {table: smtp, repeat: 8, auth_success: false, username: sales, password: 'guess{n}'}
    no_match: {table: smtp, repeat: 40, auth_success: false, username: sales, password: expired}
