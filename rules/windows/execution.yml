title: Service created or changed from another machine
id: a017686f-68e2-438a-8c8a-8c2579c2be1c
name: remote-service
author: sshids
level: high
tags: [attack.lateral-movement, attack.t1021.002, attack.execution, attack.t1569.002]
falsepositives: [Administrators and deployment tools]
logsource: {product: zeek, service: dce_rpc}
detection:
  install:
    endpoint: svcctl
    operation|contains: [CreateService, CreateWowService, ChangeServiceConfigA, ChangeServiceConfigW]
  condition: install
sshids:
  behaviour: psexec
  summary: Installed or changed a service on {list:id.resp_h} ({events|call} of {list:operation})
  examples:
    match: {endpoint: svcctl, operation: CreateServiceW}
    no_match: {endpoint: svcctl, operation: QueryServiceStatus}
---
title: Remote command's input or output over SMB
id: 22c096e3-48dc-419a-8926-dbc0fb92f502
name: remote-console
author: sshids
level: high
tags: [attack.lateral-movement, attack.t1021.002]
falsepositives: [Administrators who use PsExec]
logsource: {product: zeek, service: smb_files}
detection:
  streams: {name|contains: [stdin, stdout, stderr], name|re|i: '^\\?[^\\.]+[-_]std(in|out|err)[^\\.]*$'}
  pipe: [{path|endswith: IPC$}, {path: null}, {action|contains: PIPE}]
  output: {path|endswith: [ADMIN$, C$], name|re: '^\\?__(output|\d{5,}[.\d]*)$'}
  condition: streams and pipe or output
sshids:
  behaviour: psexec
  summary: Opened {name} on {id.resp_h}, which carries a remote command's input or output
  examples:
    match:
      - {path: '\\files\IPC$', name: svc-DESK-4120-stdin}
      - {path: '\\files\ADMIN$', name: __1714554000.52}
    no_match: {path: '\\files\IPC$', name: srvsvc}
---
title: Program written to a system folder over SMB
id: 3e60d879-5662-428c-96e3-ea4ad594f879
name: admin-share-program
author: sshids
level: high
tags: [attack.lateral-movement, attack.t1570]
falsepositives: [Deployment tools, and the restore of a system folder]
logsource: {product: zeek, service: smb_files}
detection:
  written: [{for_writing: true}, {action: ['SMB::FILE_WRITE', 'SMB::FILE_RENAME', 'SMB::FILE_DELETE']}]
  program: {name|endswith: [.exe, .dll, .sys, .bat, .cmd, .ps1, .vbs, .hta, .scr, .msi]}
  in_windows: {path|endswith: \ADMIN$}
  in_drop_folder:
    path|endswith: \C$
    name|re|i: '^\\?((windows(\\(temp|tasks|system32|syswow64))?|temp|programdata|perflogs|users\\public|.*\\startup|.*\\local\\temp)\\)?[^\\]+$'
  condition: written and program and 1 of in_*
sshids:
  behaviour: psexec
  summary: Wrote or removed {distinct:name|program} on {path}, such as {name}
  examples:
    match: {path: '\\files\ADMIN$', name: a8Xk.exe, action: 'SMB::FILE_WRITE'}
    no_match:
      - {path: '\\files\C$', name: 'Backup\Tools\zip.exe', action: 'SMB::FILE_WRITE'}
      - {path: '\\files\ADMIN$', name: notepad.exe, action: 'SMB::FILE_OPEN', for_writing: false}
---
title: WMI method run from another machine
id: ddce5cc8-a214-41be-93f5-a48529ccc8b4
name: wmi-exec
author: sshids
level: high
tags: [attack.execution, attack.t1047]
falsepositives: [Management tools that run methods, such as reading the registry through WMI]
logsource: {product: zeek, service: dce_rpc}
detection:
  run: {endpoint: IWbemServices, operation|startswith: [ExecMethod, PutInstance, PutClass]}
  condition: run
sshids:
  summary: Ran or stored something through WMI on {list:id.resp_h} ({events|call} of {list:operation})
  examples:
    match: {endpoint: IWbemServices, operation: ExecMethod}
    no_match: {endpoint: IWbemServices, operation: ExecQuery}
---
title: DCOM object scripted from another machine
id: 0db7d60d-6628-4f85-8bb4-09ab7e478260
name: dcom-exec
author: sshids
level: high
tags: [attack.lateral-movement, attack.t1021.003]
falsepositives: [Older business software that automates a remote application]
logsource: {product: zeek, service: dce_rpc}
detection:
  run: {endpoint: IDispatch, operation: Invoke}
  condition: run
sshids:
  summary: Invoked {events|method} of a DCOM object on {list:id.resp_h}
  examples:
    match: {endpoint: IDispatch, operation: Invoke}
    no_match: {endpoint: IObjectExporter, operation: ServerAlive2}
---
title: Task scheduled from another machine
id: 84478cbb-b7ec-4f7b-8dc8-2dee2f667aeb
name: remote-task
author: sshids
level: high
tags: [attack.execution, attack.t1053.005, attack.t1053.002]
falsepositives: [Administrators, and a remote refresh of group policy]
logsource: {product: zeek, service: dce_rpc}
detection:
  schedule: {operation: [SchRpcRegisterTask, SchRpcRun, NetrJobAdd]}
  condition: schedule
sshids:
  summary: Scheduled or ran a task on {list:id.resp_h} ({list:operation})
  examples:
    match: {endpoint: ITaskSchedulerService, operation: SchRpcRegisterTask}
    no_match: {endpoint: ITaskSchedulerService, operation: SchRpcEnumTasks}
---
title: WinRM session
id: b3ce49f9-97a2-4bde-92ab-9e577b9b7385
name: winrm-exec
author: sshids
level: high
tags: [attack.lateral-movement, attack.t1021.006]
falsepositives: [Administrators' machines and configuration management]
logsource: {product: zeek, service: http}
detection:
  session: {method: POST, uri|startswith: /wsman}
  event_forwarding: {uri|contains: /subscription}
  refused: {status_code: 401}
  condition: session and not (event_forwarding or refused)
sshids:
  summary: Sent {events|WinRM request} to {list:id.resp_h}
  examples:
    match: {method: POST, uri: '/wsman?PSVersion=5.1', status_code: 200}
    no_match: {method: POST, uri: /wsman/SubscriptionManager/WEC, status_code: 200}
---
title: WinRM session that cannot be read
id: 7a7daee2-3ae9-43b2-8719-b349f99aaca7
name: winrm-opaque
author: sshids
level: medium
tags: [attack.lateral-movement, attack.t1021.006]
falsepositives: [Administrators' machines, and the forwarding of events]
logsource: {product: sshids, service: channel}
detection:
  session: {id.resp_p: [5985, 5986], orig_bytes|gte: 10000}
  read: {requests|gt: 0}
  condition: session and not read
sshids:
  behaviour: winrm-exec
  summary: Sent {sum:orig_bytes|byte} to the WinRM port of {list:id.resp_h}
  examples:
    match: {id.resp_p: 5986, orig_bytes: 90000}
    no_match: {id.resp_p: 5986, orig_bytes: 600}
---
title: Registry, accounts or logs changed from another machine
id: 6957b6ad-8f1a-4339-bc4e-b956689285ff
name: remote-tampering
author: sshids
level: high
tags: [attack.defense-evasion, attack.t1112, attack.t1070.001, attack.persistence, attack.t1098]
falsepositives: [Administrators' consoles]
logsource: {product: zeek, service: dce_rpc}
detection:
  change:
    operation: [
      BaseRegSetValue, SamrAddMemberToGroup, SamrAddMemberToAlias, ElfrClearELFW, ElfrClearELFA, EvtRpcClearLog]
  condition: change
sshids:
  summary: Changed the registry, a group or a log on {list:id.resp_h} ({list:operation})
  examples:
    match: {endpoint: winreg, operation: BaseRegSetValue}
    no_match: {endpoint: winreg, operation: BaseRegQueryValue}
