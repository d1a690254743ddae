title: NTLM login refused
name: ntlm-failure
logsource: {product: sshids, service: login}
detection:
  failed: {protocol: NTLM, success: false, failed_share|gte: 0.5}
  machine: {user|endswith: $}
  condition: failed and not machine
---
title: Kerberos login refused
name: kerberos-failure
logsource: {product: sshids, service: login}
detection:
  failed: {protocol: Kerberos, success: false, failed_share|gte: 0.5}
  machine: {user|endswith: $}
  condition: failed and not machine
---
title: LDAP bind refused
name: ldap-failure
logsource: {product: sshids, service: login}
detection:
  failed: {protocol: LDAP, success: false, failed_share|gte: 0.7}
  condition: failed
---
title: NTLM password guessing
id: 5c1d2a0e-7b64-4c53-8f19-2e6a9d40b7c1
name: smb-bruteforce
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [A mapped drive or service with an old password]
correlation:
  type: event_count
  rules: [ntlm-failure]
  group-by: [id.orig_h]
  timespan: 2m
  condition: {gte: 15}
sshids:
  summary: Failed {events|NTLM login} on {list:id.resp_h} in {span}, as {list:user}
  examples:
    match: {table: ntlm, repeat: 15, success: false, username: administrator}
    no_match: {table: ntlm, repeat: 40, every: 60, success: false, username: alice}
---
title: NTLM password spraying
id: 9e3b7f52-41a8-4d06-b2c7-6f80d15a3e94
name: smb-spray
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.003]
falsepositives: [A terminal server or proxy on the day that passwords expire]
correlation:
  type: value_count
  rules: [ntlm-failure]
  group-by: [id.orig_h]
  timespan: 1h
  condition: {field: user, gte: 5}
sshids:
  summary: Failed NTLM logins for {distinct:user|account} ({list:user}) on {list:id.resp_h} in {span}
  examples:
    match: {table: ntlm, repeat: 5, every: 120, success: false, username: 'user{n}'}
    no_match: {table: ntlm, repeat: 9, success: false, username: 'desk{n}$'}
---
title: Kerberos spraying or account enumeration
id: d27a64c9-0f35-48be-a1d3-84b5c7e29f06
name: kerberos-spray
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.003]
falsepositives: [A terminal server or proxy on the day that passwords expire]
correlation:
  type: value_count
  rules: [kerberos-failure]
  group-by: [id.orig_h]
  timespan: 1h
  condition: {field: user, gte: 5}
sshids:
  summary: Was refused Kerberos tickets for {distinct:user|account} ({list:user}) in {span}
  examples:
    match:
      {table: kerberos, repeat: 5, request_type: AS, success: false, error_msg: KDC_ERR_PREAUTH_FAILED, client: 'u{n}/CORP'}
    no_match:
      {table: kerberos, repeat: 9, request_type: AS, success: false, error_msg: KDC_ERR_PREAUTH_REQUIRED, client: 'u{n}/CORP'}
---
title: Kerberos password guessing
id: 71f08b3d-c692-4e7a-95d4-0a3e6b1c58f2
name: kerberos-bruteforce
author: sshids
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [A service with an old password]
correlation:
  type: event_count
  rules: [kerberos-failure]
  group-by: [id.orig_h, user]
  timespan: 2m
  condition: {gte: 15}
sshids:
  summary: Failed {events|Kerberos login} as {user} in {span}
  examples:
    match:
      {table: kerberos, repeat: 15, request_type: AS, success: false, error_msg: KDC_ERR_PREAUTH_FAILED, client: bob/CORP}
    no_match:
      {table: kerberos, repeat: 5, request_type: AS, success: false, error_msg: KDC_ERR_PREAUTH_FAILED, client: bob/CORP}
---
title: LDAP password guessing or spraying
id: 3a96e0d7-58cb-4f21-8c6e-b94d27f1a053
name: ldap-bruteforce
author: sshids
level: high
tags: [attack.credential-access, attack.t1110]
falsepositives: [An application with an old password]
correlation:
  type: event_count
  rules: [ldap-failure]
  group-by: [id.orig_h]
  timespan: 2m
  condition: {gte: 15}
sshids:
  summary: Failed {events|LDAP bind} for {distinct:user|account} on {list:id.resp_h} in {span}
  examples:
    match: {table: ldap, repeat: 15, result: invalid credentials, object: 'cn=user{n}'}
    no_match: {table: ldap, repeat: 40, result: success, object: 'cn=user{n}'}
