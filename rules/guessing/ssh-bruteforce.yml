title: SSH connection whose logins failed
name: ssh-failure
logsource: {product: sshids, service: login}
detection:
  failed: {protocol: SSH, success: false, failed_share|gte: 0.6}
  condition: failed
---
title: SSH password guessing
id: 6f8c205c-1157-4d9b-a313-0c01e0bb10b5
name: ssh-bruteforce
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [A script that retries with an expired password or key]
correlation:
  type: value_sum
  rules: [ssh-failure]
  group-by: [id.orig_h]
  timespan: 1h
  condition: {field: guesses, gte: 10}
sshids:
  summary: Failed {sum:tries|SSH login} over {events|connection} to {list:id.resp_h} in {span}
  examples:
    match:
      - {table: ssh, repeat: 10, every: 200, auth_success: false, auth_attempts: 1}
      - {table: ssh, repeat: 4, auth_success: false, auth_attempts: 6}
    no_match:
      - {table: ssh, repeat: 2, auth_success: false, auth_attempts: 6}
      - {table: ssh, repeat: 40, auth_success: true, auth_attempts: 3}
