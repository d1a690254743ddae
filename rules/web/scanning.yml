title: Refused request that no page led to
name: blind-miss
logsource: {product: zeek, service: http}
detection:
  missed: {status_code: [400, 403, 404, 405], referrer: null, method: [GET, HEAD, POST, OPTIONS]}
  tries_by_design: {user_agent|contains: [APT-HTTP, libdnf, urlgrabber, pacman, Maven, Gradle, pip/, npm/, WebDAV, CryptoAPI]}
  media: {uri_extension: [ts, m4s, jpg, jpeg, png, webp, pbf]}
  condition: missed and not (tries_by_design or media)
---
title: Forced browsing
id: 0fff30be-cc1a-4694-ad3b-743ad9d6b1fe
name: forced-browsing
author: sshids
level: high
tags: [attack.reconnaissance, attack.t1595.003]
falsepositives: [A link checker, or an authorised scanner]
correlation:
  type: value_count
  rules: [blind-miss]
  group-by: [id.orig_h, id.resp_h]
  timespan: 15m
  condition: {field: uri_stem, gte: 30}
sshids:
  behaviour: web-scan
  summary: Guessed {distinct:uri_stem|path} that {id.resp_h} refused in {span}, such as {list:uri_stem}
  examples:
    match: {repeat: 50, method: GET, status_code: 404, uri: '/{hex6}'}
    no_match: {repeat: 50, method: GET, status_code: 404, uri: '/{hex6}', referrer: 'http://example.com/'}
---
title: Request for a file that leaks secrets or gives control
name: sensitive-path
logsource: {product: zeek, service: http}
detection:
  unprompted: {referrer: null}
  sensitive:
    uri|contains: [
      /.env, /.git/, /.svn/, /.htaccess, /.htpasswd, /.aws/, /.ssh/, /.bash_history, /.ds_store, wp-config, /web.config,
      /web-inf/, phpinfo, /phpmyadmin, /server-status, /manager/html, /actuator/env, /jmx-console, /phpunit/, /backup.,
      /dump.sql, /config.php, /shell.php, /cgi-bin/test]
  condition: unprompted and sensitive
---
title: Probing for exposed files
id: ef774e3c-3230-41d3-b2e4-7b421ff72396
name: exposure-probing
author: sshids
level: high
tags: [attack.reconnaissance, attack.t1595.002]
falsepositives: [An authorised scanner, or Git over plain HTTP]
correlation:
  type: value_count
  rules: [sensitive-path]
  group-by: [id.orig_h, id.resp_h]
  timespan: 1h
  condition: {field: uri_stem, gte: 6}
sshids:
  behaviour: web-scan
  summary: Asked {id.resp_h} for {distinct:uri_stem|sensitive file}, such as {list:uri_stem}
  examples:
    match: {repeat: 6, uri: [/.env, /.git/config, /wp-config.php.bak, /phpinfo.php, /server-status, /backup.zip]}
    no_match: {repeat: 6, uri: /server-status}
---
title: Attack tool that names itself
id: be74cf5e-789e-4de1-a78a-d1a6674115ca
name: scanner-agent
author: sshids
level: high
tags: [attack.reconnaissance, attack.t1595.002]
falsepositives: [An authorised scanner]
logsource: {product: zeek, service: http}
detection:
  tool:
    user_agent|contains: [
      nikto, sqlmap, dirbuster, gobuster, feroxbuster, fuzz faster, wfuzz, wpscan, nuclei, acunetix, nessus, openvas,
      netsparker, arachni, w3af, whatweb, commix, havij, nmap scripting]
  condition: tool
sshids:
  behaviour: web-scan
  summary: Sent {events|request} to {id.resp_h} as {user_agent}
  examples:
    match: {uri: /, user_agent: sqlmap/1.8}
    no_match: {uri: /, user_agent: curl/8.5}
