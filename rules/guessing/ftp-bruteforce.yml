title: FTP login refused
name: ftp-login-refused
logsource: {product: zeek, service: ftp}
detection:
  refused: {command: [USER, PASS], reply_code: 530}
  condition: refused
---
title: FTP password guessing
id: 7e679a42-c17c-48eb-870f-75040bf8e3b0
name: ftp-bruteforce
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [A script that retries with an expired password]
correlation:
  type: event_count
  rules: [ftp-login-refused]
  group-by: [id.orig_h, id.resp_h]
  timespan: 10m
  condition: {gte: 10}
sshids:
  summary: Failed {events|FTP login} on {id.resp_h} in {span}, as {list:user}
  examples:
    match: {repeat: 12, command: PASS, reply_code: 530, user: [root, admin], password: 'guess{n}'}
    no_match: {repeat: 12, every: 3600, command: PASS, reply_code: 530, user: backup}
