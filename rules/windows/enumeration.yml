title: Accounts or sessions listed from another machine
id: 63b1738c-5ae8-4ab3-b1ea-7d53a7479ce3
name: account-enumeration
author: sshids
description: A sign-in looks up its own account. It never lists the others, or who is signed in elsewhere.
level: high
tags: [attack.discovery, attack.t1087, attack.t1069, attack.t1033]
falsepositives: [Administrators' consoles, inventory tools and old domain members]
logsource: {product: zeek, service: dce_rpc}
detection:
  listing:
    operation|startswith: [
      SamrEnumerateUsersInDomain, SamrEnumerateGroupsInDomain, SamrQueryDisplayInformation, SamrGetMembersIn,
      LsarEnumerateAccounts, NetrSessionEnum, NetrWkstaUserEnum]
  condition: listing
sshids:
  behaviour: ad-recon
  summary: Listed accounts, groups or sessions on {list:id.resp_h} ({events|call} of {list:operation})
  examples:
    match: {endpoint: samr, operation: SamrEnumerateUsersInDomain}
    no_match: {endpoint: samr, operation: SamrGetGroupsForUser}
---
title: Look-up of an account by its number
name: account-by-number
logsource: {product: zeek, service: dce_rpc}
detection:
  lookup: {operation: [LsarLookupSids, SamrLookupIdsInDomain, SamrOpenUser]}  # Windows uses LsarLookupSids2 and 3
  condition: lookup
---
title: Accounts found by counting
id: 1b63bbb4-97ee-4573-a511-438568410f1b
name: rid-cycling
author: sshids
level: high
tags: [attack.discovery, attack.t1087.002]
falsepositives: [A Samba server that shows the owners of many files]
correlation:
  type: event_count
  rules: [account-by-number]
  group-by: [id.orig_h, id.resp_h]
  timespan: 1m
  condition: {gte: 20}
sshids:
  behaviour: ad-recon
  summary: Looked up accounts by number on {id.resp_h} {events|time} in {span}
  examples:
    match: {repeat: 40, operation: LsarLookupSids}
    no_match: {repeat: 40, operation: LsarLookupSids3}
---
title: List of shares
name: share-listing
logsource: {product: zeek, service: dce_rpc}
detection:
  listing: {operation|startswith: NetrShareEnum}
  condition: listing
---
title: Connection to a drive's or the system's share
name: admin-share
logsource: {product: zeek, service: smb_mapping}
detection:
  share: {path|endswith: [\ADMIN$, \C$]}
  condition: share
---
title: Shares listed or tried on many machines
id: a657e0ae-fe8d-4dd8-99b3-3327f50bfd42
name: share-enumeration
author: sshids
level: high
tags: [attack.discovery, attack.t1135]
falsepositives: [Inventory and backup servers]
correlation:
  type: value_count
  rules: [share-listing, admin-share]
  group-by: [id.orig_h]
  timespan: 2m
  condition: {field: id.resp_h, gte: 4}
sshids:
  behaviour: ad-recon
  summary: Listed shares or tried administrative ones on {distinct:id.resp_h|machine} in {span}
  examples:
    match: {repeat: 6, operation: NetrShareEnum, id.resp_h: '10.0.0.{n+9}'}
    no_match: {repeat: 6, operation: NetrShareEnum}
---
title: Every RPC endpoint listed
id: 3a03913a-d604-4145-84a8-868609c232fc
name: endpoint-dump
author: sshids
description: A client asks the mapper for the one interface that it needs, with `ept_map`.
level: high
tags: [attack.discovery, attack.t1046]
falsepositives: [An administrator who tests a firewall with PortQry]
logsource: {product: zeek, service: dce_rpc}
detection:
  listing: {operation: [ept_lookup, inq_if_ids]}
  condition: listing
sshids:
  behaviour: ad-recon
  summary: Listed the RPC endpoints of {list:id.resp_h} in {events|call}
  examples:
    match: {endpoint: epmapper, operation: ept_lookup}
    no_match: {endpoint: epmapper, operation: ept_map}
---
title: Directory searched for weak or privileged accounts
id: 0a0fa5b9-28ed-4b28-bc25-33de9bef3616
name: ldap-hunting
author: sshids
level: high
tags: [attack.discovery, attack.t1087.002]
falsepositives: [An audit of the directory]
logsource: {product: zeek, service: ldap_search}
detection:
  weak:
    filter|contains: [
      '(servicePrincipalName=\*)', ':=4194304)', ':=524288)', ':=16777216)', '(adminCount=1)', '(ms-Mcs-AdmPwd=\*)',
      '(msDS-AllowedToDelegateTo=\*)', '(msDS-AllowedToActOnBehalfOfOtherIdentity=\*)', '(description=\*pass']
  condition: weak
sshids:
  behaviour: ad-recon
  summary: Searched the directory on {id.resp_h} for accounts to attack, with {filter}
  examples:
    match: {filter: '(&(samAccountType=805306368)(servicePrincipalName=*))'}
    no_match: {filter: '(servicePrincipalName=HOST/desk.corp.example)'}
---
title: Search for every object of a kind
name: ldap-listing
logsource: {product: zeek, service: ldap_search}
detection:
  kind:
    scope: tree
    filter|re|i: '(samaccounttype=\d+|object(class|category)=(user|person|computer|group|trusteddomain|grouppolicycontainer|organizationalunit))\)'
  one_object: {filter|re|i: '\((samaccountname|cn|name|uid|mail|member|userprincipalname|distinguishedname|objectsid|objectguid|dnshostname|anr)(:[\d.]+:)?=[^*]'}
  condition: kind and not one_object
---
title: Directory collected
id: 9b92ac29-6c2d-4e11-87ba-297eeac21950
name: ldap-collection
author: sshids
level: high
tags: [attack.discovery, attack.t1087.002, attack.t1482, attack.t1018]
falsepositives: [Directory synchronisation and inventory]
correlation:
  type: value_count
  rules: [ldap-listing]
  group-by: [id.orig_h]
  timespan: 10m
  condition: {field: filter, gte: 4}
sshids:
  behaviour: ad-recon
  summary: Listed whole classes of the directory with {distinct:filter|search/searches}, such as {filter}
  examples:
    match: {repeat: 4, scope: tree,
            filter: [(objectClass=user), (objectClass=group), (objectClass=computer), (objectClass=trustedDomain)]}
    no_match: {repeat: 9, scope: tree, filter: '(&(objectClass=user)(sAMAccountName=user{n}))'}
