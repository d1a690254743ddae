##! Adds to dhcp.log every server that answered, which is how a rogue one shows.

@load base/protocols/dhcp

module SSHIDS_DHCP;

export {
	## The most servers that are listed for one transaction.
	option max_servers = 16;
}

redef record DHCP::Info += {
	## Every server that answered, in order.
	servers: vector of string &log &optional;
	## The routers that each of them gave, joined by spaces.
	routers: vector of string &log &optional;
};

event DHCP::aggregate_msgs(ts: time, id: conn_id, uid: string, is_orig: bool, msg: DHCP::Msg, options: DHCP::Options) &priority=3
	{
	if ( msg$op != 2 )
		return;

	local row = DHCP::log_info;
	local server = cat(options?$serv_addr ? options$serv_addr : is_orig ? id$orig_h : id$resp_h);

	if ( ! row?$servers )
		{
		row$servers = vector();
		row$routers = vector();
		}

	for ( _, known in row$servers )
		if ( known == server )
			return;

	if ( |row$servers| >= max_servers )
		return;

	local routers: vector of string;

	if ( options?$routers )
		for ( _, router in options$routers )
			routers += cat(router);

	row$servers += server;
	row$routers += join_string_vec(routers, " ");
	}
