title: FTP login that was not seen to succeed
name: ftp-failure
logsource: {product: sshids, service: login}
detection:
  tried: {protocol: FTP, repeated: false, failed_share|gte: 0.6}
  entered: {success: true}
  condition: tried and not entered
---
title: FTP password guessing
id: 8f6c7696-5399-46df-9fb2-deb5e87e86d1
name: ftp-bruteforce
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [Many users behind one address]
correlation:
  type: event_count
  rules: [ftp-failure]
  group-by: [id.orig_h]
  timespan: 1h
  condition: {gte: 6}
sshids:
  summary: Failed {events|FTP login} on {list:id.resp_h} in {span}, as {list:user}
  examples:
    match: {table: ftp, repeat: 6, command: PASS, reply_code: 530, user: [root, admin], password: 'guess{n}'}
    no_match: {table: ftp, repeat: 40, command: PASS, reply_code: 530, user: backup, password: expired}
