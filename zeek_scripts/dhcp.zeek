##! Adds to dhcp.log every server that answered and what it gave, which is how a rogue one shows.

@load base/protocols/dhcp

module SSHIDS_DHCP;

export {
	## The most servers that are listed for one transaction.
	option max_servers = 16;
}

redef record DHCP::Info += {
	## Every server that answered, by its identifier, in order.
	servers: vector of string &log &optional;
	## The routers that each one gave, joined by spaces, or ``-``.
	routers: vector of string &log &optional;
	## The DNS servers that each one gave, likewise.
	name_servers: vector of string &log &optional;
};

function joined(addresses: DHCP::Addrs): string
	{
	local texts: vector of string;

	for ( _, address in addresses )
		texts += cat(address);

	return join_string_vec(texts, " ");
	}

event DHCP::aggregate_msgs(ts: time, id: conn_id, uid: string, is_orig: bool,
    msg: DHCP::Msg, options: DHCP::Options) &priority=3
	{
	if ( msg$op != 2 )
		return;

	local row = DHCP::log_info;
	local server = cat(options?$serv_addr ? options$serv_addr : is_orig ? id$orig_h :
	    id$resp_h);

	if ( ! row?$servers )
		{
		row$servers = vector();
		row$routers = vector();
		row$name_servers = vector();
		}

	for ( _, known in row$servers )
		if ( known == server )
			return;

	if ( |row$servers| >= max_servers )
		return;

	row$servers += server;
	row$routers += options?$routers ? joined(options$routers) : "-";
	row$name_servers += options?$dns_servers ? joined(options$dns_servers) : "-";
	}
