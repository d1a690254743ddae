title: HTTP authentication refused
name: http-failure
logsource: {product: sshids, service: login}
detection:
  failed: {protocol: HTTP, success: false, repeated: false, failed_share|gte: 0.6}
  unanswered: {protocol: HTTP, success: null, guesses: 1}
  condition: failed or unanswered
---
title: HTTP password guessing
id: 79921b7e-2e8e-4209-ab48-92eefd41fbc0
name: http-bruteforce
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [A client that retries an expired password, where passwords are not in the input]
correlation:
  type: value_sum
  rules: [http-failure]
  group-by: [id.orig_h, id.resp_h]
  timespan: 10m
  condition: {field: guesses, gte: 6}
sshids:
  summary: Failed {events|HTTP login} on {id.resp_h} in {span}, as {list:user}
  examples:
    match: {table: http, repeat: 6, status_code: 401, username: admin, password: 'guess{n}'}
    no_match:
      - {table: http, repeat: 40, status_code: 401, username: admin, password: expired}
      - {table: http, repeat: 40, status_code: 401}
