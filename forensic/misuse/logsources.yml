# How Sigma's log sources and field names map onto our tables. `product: zeek` or `sshids` with `service: TABLE`
# needs no entry. A field with several columns matches when any of them does; only the first must be in the input.

# Understood in every rule on the table.
fields:
  conn: &endpoints
    src_ip: id.orig_h
    src_port: id.orig_p
    dst_ip: id.resp_h
    dst_port: id.resp_p
    protocol: proto
  dns:
    <<: *endpoints
    record_type: qtype_name
    answer: answers
  ssl:
    <<: *endpoints
    c-ip: id.orig_h
    s-ip: id.resp_h
    s-port: id.resp_p
    cs-host: server_name
    r-dns: server_name
  http:
    <<: *endpoints
    c-ip: id.orig_h
    s-ip: id.resp_h
    s-port: id.resp_p
    c-uri: &whole [uri, raw_uri, url]
    cs-uri: *whole
    # Published rules put paths in the query field as often as queries.
    c-uri-query: &query [uri_query, uri, raw_uri]
    cs-uri-query: *query
    c-uri-stem: uri_stem
    cs-uri-stem: uri_stem
    c-uri-extension: uri_extension
    c-useragent: user_agent
    cs-user-agent: user_agent
    cs-method: method
    cs-host: host
    r-dns: host
    cs-cookie: cookie
    cs-referer: referrer
    cs-referrer: referrer
    cs-username: username
    cs-version: request_version
    cs-content-type: content_type
    cs-bytes: request_body_len
    sc-bytes: response_body_len
    sc-status: status_code

# A rule also runs on the tables after the first, where they have every field that it tests.
# Keywords search the columns that such a log would hold; elsewhere, every text column.
categories:
  dns: {tables: [dns]}
  firewall: {tables: [conn]}
  proxy: {tables: [http, ssl], keywords: [uri, raw_uri, url, method, user_agent, referrer]}
  webserver: {tables: [http], keywords: [uri, raw_uri, method, host, user_agent, referrer, username]}

# What a finding quotes when its rule has no summary.
gists:
  conn: "{id.resp_h} port {id.resp_p}"
  dce_rpc: "{endpoint} {operation}"
  dns: "{query}"
  ftp: "{command}"
  http: "{method} {url}"
  kerberos: "{service}"
  modbus: "{func}"
  quic: "{server_name}"
  smb_files: "{name}"
  smb_mapping: "{path}"
  ssl: "{server_name}"
  x509: "{certificate.subject}"
