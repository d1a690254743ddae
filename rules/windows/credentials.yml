title: Directory replicated by a machine that is no domain controller
id: 029918ac-4b77-4c91-88fc-b2d4d177d434
name: dcsync
author: sshids
level: critical
tags: [attack.credential-access, attack.t1003.006]
falsepositives: [Password synchronisation to a cloud directory, or a controller that serves nothing in the capture]
logsource: {product: zeek, service: dce_rpc}
detection:
  replicate: {operation: DRSGetNCChanges, orig_is_dc: false}
  condition: replicate
sshids:
  summary: Asked {id.resp_h} to replicate the directory's secrets {events|time}, and is not a domain controller
  examples:
    match: {endpoint: drsuapi, operation: DRSGetNCChanges}
    no_match:
      - - {endpoint: drsuapi, operation: DRSGetNCChanges}
        - {endpoint: drsuapi, operation: DRSReplicaSync, id.orig_h: 10.0.0.2, id.resp_h: 10.0.0.1}
---
title: Replication partner added or removed
name: replica-change
logsource: {product: zeek, service: dce_rpc}
detection:
  change: {operation: [DRSReplicaAdd, DRSReplicaDel]}
  condition: change
---
title: Short-lived domain controller
id: 0d24b64a-7123-4cdd-82ba-27f542c04442
name: dcshadow
author: sshids
level: high
tags: [attack.defense-evasion, attack.t1207]
falsepositives: [An administrator who repairs replication]
correlation:
  type: value_count
  rules: [replica-change]
  group-by: [id.orig_h, id.resp_h]
  timespan: 5m
  condition: {field: operation, gte: 2}
sshids:
  summary: Added and removed a replication partner on {id.resp_h} within {span}
  examples:
    match: {repeat: 2, operation: [DRSReplicaAdd, DRSReplicaDel]}
    no_match: {operation: DRSReplicaAdd}
---
title: Registry hive or LSA secret taken from another machine
id: d98a8784-354f-4e8a-9753-617d053c390b
name: remote-secrets
author: sshids
level: high
tags: [attack.credential-access, attack.t1003.002, attack.t1003.004]
falsepositives: [A backup of the registry]
logsource: {product: zeek, service: dce_rpc}
detection:
  take: {operation: [BaseRegSaveKey, BaseRegSaveKeyEx, LsarRetrievePrivateData, LsarQuerySecret]}
  condition: take
sshids:
  behaviour: credential-dump
  summary: Saved a registry hive or read a secret on {list:id.resp_h} ({events|call} of {list:operation})
  examples:
    match: {endpoint: winreg, operation: BaseRegSaveKey}
    no_match: {endpoint: winreg, operation: BaseRegOpenKey}
---
title: Store of passwords opened over SMB
id: 3e32d730-1d01-4288-8de1-40eda7de352a
name: credential-file
author: sshids
level: high
tags: [attack.credential-access, attack.t1003.001, attack.t1003.003]
falsepositives: [A backup of a system folder]
logsource: {product: zeek, service: smb_files}
detection:
  store:
    name|contains: [ntds, lsass, sam, security]
    name|re|i: '(^|\\)(ntds\.dit|lsass[^\\]*\.(dmp|zip)|(sam|security)\.(save|hive?))$'
  condition: store
sshids:
  behaviour: credential-dump
  summary: Opened {name} on {path}
  examples:
    match: {path: '\\dc\C$', name: 'Temp\lsass.dmp'}
    no_match: {path: '\\files\home', name: 'sam\notes.txt'}
---
title: Ticket for a service that a user's account may run
name: user-service-ticket
logsource: {product: zeek, service: kerberos}
detection:
  ticket: {request_type: TGS, success: true}
  condition: ticket
---
title: Such a ticket, under RC4
name: crackable-ticket
logsource: {product: zeek, service: kerberos}
detection:
  ticket: {request_type: TGS, cipher|startswith: rc4}
  condition: ticket
---
title: Kerberoasting
id: a99346f3-4e67-4f9b-9fb7-eecb59c3b1b7
name: kerberoast
author: sshids
level: high
tags: [attack.credential-access, attack.t1558.003]
falsepositives: [A client of several old services at once]
correlation:
  type: value_count
  rules: [crackable-ticket]
  group-by: [id.orig_h]
  timespan: 2m
  condition: {field: service, gte: 3}
sshids:
  summary: Got RC4 tickets for {distinct:service|service account} in {span}, such as {list:service}
  examples:
    match: {repeat: 4, request_type: TGS, cipher: rc4-hmac, service: 'MSSQLSvc/db{n}'}
    no_match: {repeat: 4, request_type: TGS, cipher: rc4-hmac, service: 'cifs/files{n}'}
---
title: Tickets for many services at once
id: 0896bc02-8f29-4a93-b72e-dc99528908db
name: ticket-harvest
author: sshids
level: high
tags: [attack.credential-access, attack.t1558.003]
falsepositives: [A monitor or portal that signs in to many services]
correlation:
  type: value_count
  rules: [user-service-ticket]
  group-by: [id.orig_h]
  timespan: 20s
  condition: {field: service, gte: 10}
sshids:
  behaviour: kerberoast
  summary: Got tickets for {distinct:service|service} in {span}, such as {list:service}
  examples:
    match: {repeat: 12, every: 0.1, request_type: TGS, success: true, service: 'app{n}/corp.example'}
    no_match: {repeat: 12, every: 60, request_type: TGS, success: true, service: 'app{n}/corp.example'}
---
title: Service ticket downgraded to RC4
id: 706c5ccb-44eb-4890-80f4-9e9f059295ed
name: ticket-downgrade
author: sshids
level: high
tags: [attack.credential-access, attack.t1558.003]
falsepositives: [An old Java or Unix client that is set to RC4]
logsource: {product: zeek, service: kerberos}
detection:
  ticket: {request_type: TGS, cipher|startswith: rc4}
  weak_offer: {offered_ciphers|startswith: rc4}
  usual_offer: {offered_ciphers|startswith: [aes, unknown]}  # old Windows adds private ciphers
  by_account_name: {service|contains: \}
  condition: ticket and (by_account_name or weak_offer and not usual_offer)
sshids:
  behaviour: kerberoast
  summary: Asked for a crackable RC4 ticket for {list:service}
  examples:
    match: &weak {request_type: TGS, cipher: rc4-hmac, service: MSSQLSvc/db, offered_ciphers: [rc4-hmac]}
    no_match: {<<: *weak, offered_ciphers: [aes256-cts-hmac-sha1-96, rc4-hmac]}
---
title: AS-REP roasting
id: 24af85b9-e140-4e88-8371-9689397fa22f
name: asrep-roast
author: sshids
level: high
tags: [attack.credential-access, attack.t1558.004]
falsepositives: [An old client whose account needs no pre-authentication]
logsource: {product: zeek, service: kerberos}
detection:
  unproven: {request_type: AS, success: true, preauthenticated: false, offered_ciphers|startswith: rc4}
  usual_offer: {offered_ciphers|startswith: [aes, unknown]}
  condition: unproven and not usual_offer
sshids:
  summary: Got a crackable RC4 reply for {list:client} without a password
  examples:
    match: &roast {request_type: AS, success: true, preauthenticated: false, client: svc, offered_ciphers: [rc4-hmac]}
    no_match: {<<: *roast, preauthenticated: true}
---
title: Not a machine's own services
description: Those have long random passwords, which cannot be cracked.
logsource: {product: zeek, service: kerberos}
filter:
  rules: [user-service-ticket, crackable-ticket, ticket-downgrade]
  machine:
    - service|startswith: [krbtgt/, host/, cifs/, ldap/, gc/, dns/, rpcss/, rpc/, termsrv/, wsman/, restrictedkrbhost/,
                           protectedstorage/, e3514235-]
    - service|contains: $
  condition: not machine
