title: Login form sent
name: login-form
logsource: {product: sshids, service: login}
detection:
  sent: {protocol: web form, repeated: false}
  condition: sent
---
title: Password guessing on a login form
id: 4bdac8bc-e219-43c2-92a5-2a35db888142
name: login-form-bruteforce
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [A proxy in front of a site with many users]
correlation:
  type: value_sum
  rules: [login-form]
  group-by: [id.orig_h, id.resp_h]
  timespan: 5m
  condition: {field: guesses, gte: 8}
sshids:
  behaviour: http-bruteforce
  summary: Sent a login form to {id.resp_h} {events|time} in {span}, as {list:user}
  examples:
    match:
      - {table: http, repeat: 8, method: POST, uri: /session, request_body: 'user=admin&password=guess{n}'}
      - {table: http, repeat: 8, method: GET, uri: '/check?username=admin&pwd=guess{n}&go=1'}
      - {table: http, repeat: 40, method: POST, uri: /wp-login.php}
    no_match:
      - {table: http, repeat: 40, method: POST, uri: /login, request_body: 'user=feed&password=same&n={n}'}
      - {table: http, repeat: 40, method: GET, uri: '/status?user=cam&pwd={hex32}'}
