##! JA3 and JA3S in ssl.log, and HASSH in ssh.log, unless a package that was loaded earlier logs them.

@load base/protocols/ssh
@load base/protocols/ssl

module SSHIDS_Fingerprints;

@if ( "ja3" !in record_fields("SSL::Info") )
type Hello: record {
	extensions: index_vec &default=index_vec();
	curves: index_vec &default=index_vec();
	point_formats: index_vec &default=index_vec();
};

redef record connection += {
	sshids_hello: Hello &optional;
};

redef record SSL::Info += {
	ja3: string &log &optional;
	ja3s: string &log &optional;
};

# The extensions' events come before their hello's.
function hello_of(c: connection): Hello
	{
	if ( ! c?$sshids_hello )
		c$sshids_hello = Hello();

	return c$sshids_hello;
	}

function without_grease(values: index_vec): string
	{
	local kept: vector of string;

	for ( _, value in values )
		if ( value % 16 != 10 || value / 256 != value % 256 )
			kept += cat(value);

	return join_string_vec(kept, "-");
	}

event ssl_extension(c: connection, is_client: bool, code: count, val: string)
	{
	local hello = hello_of(c);
	hello$extensions += code;
	}

event ssl_extension_elliptic_curves(c: connection, is_client: bool,
    curves: index_vec)
	{
	local hello = hello_of(c);
	hello$curves = curves;
	}

event ssl_extension_ec_point_formats(c: connection, is_client: bool,
    point_formats: index_vec)
	{
	local hello = hello_of(c);
	hello$point_formats = point_formats;
	}

event ssl_client_hello(c: connection, version: count, record_version: count,
    possible_ts: time, client_random: string, session_id: string,
    ciphers: index_vec, comp_methods: index_vec)
	{
	local hello = hello_of(c);

	if ( ! c$ssl?$ja3 )
		c$ssl$ja3 = md5_hash(cat_sep(",", "", version, without_grease(ciphers),
		    without_grease(hello$extensions), without_grease(
		    hello$curves), without_grease(hello$point_formats)));

	delete c$sshids_hello;
	}

event ssl_server_hello(c: connection, version: count, record_version: count,
    possible_ts: time, server_random: string, session_id: string, cipher: count,
    comp_method: count)
	{
	c$ssl$ja3s = md5_hash(cat_sep(",", "", version, cipher, without_grease(
	    hello_of(c)$extensions)));
	delete c$sshids_hello;
	}
@endif

@if ( "hassh" !in record_fields("SSH::Info") )
redef record SSH::Info += {
	hassh: string &log &optional;
	hasshServer: string &log &optional;
};

function offered(algorithms: SSH::Algorithm_Prefs, is_server: bool): string
	{
	return join_string_vec(is_server ? algorithms$server_to_client :
	    algorithms$client_to_server, ",");
	}

event ssh_capabilities(c: connection, cookie: string,
    capabilities: SSH::Capabilities)
	{
	if ( ! c?$ssh )
		return;

	local is_server = capabilities$is_server;
	local digest = md5_hash(cat_sep(";", "", join_string_vec(
	    capabilities$kex_algorithms, ","), offered(
	    capabilities$encryption_algorithms, is_server), offered(
	    capabilities$mac_algorithms, is_server), offered(
	    capabilities$compression_algorithms, is_server)));

	if ( is_server )
		c$ssh$hasshServer = digest;
	else
		c$ssh$hassh = digest;
	}
@endif
