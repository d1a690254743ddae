##! Everything, for reading a capture: what ``sshids --parser zeek`` loads.

@load ./__load__
@load ./packets
@load ./fingerprints
@load ./secrets
@load ./all-headers

module SSHIDS_Offline;

redef record DNS::Info += {
	frame: count &log &optional;
};
redef record HTTP::Info += {
	frame: count &log &optional;
};
redef record SSL::Info += {
	frame: count &log &optional;
};
redef record FTP::Info += {
	frame: count &log &optional;
};
redef record Modbus::Info += {
	frame: count &log &optional;
};

# Stock Zeek leaves out some frequent calls, and rules may count them.
redef DCE_RPC::ignored_operations = {};

event dns_message(c: connection, is_orig: bool, msg: dns_msg, len: count)
	{
	if ( c?$dns && ! c$dns?$frame )
		c$dns$frame = SSHIDS::frame();
	}

event http_begin_entity(c: connection, is_orig: bool)
	{
	if ( c?$http && ! c$http?$frame )
		c$http$frame = SSHIDS::frame();
	}

event ssl_plaintext_data(c: connection, is_client: bool, record_version: count,
    content_type: count, length: count)
	{
	if ( c?$ssl && ! c$ssl?$frame )
		c$ssl$frame = SSHIDS::frame();
	}

redef record FTP::CmdArg += {
	frame: count &optional;
};

event ftp_request(c: connection, command: string, arg: string)
	{
	if ( c?$ftp && c$ftp$command_seq in c$ftp$pending_commands )
		c$ftp$pending_commands[c$ftp$command_seq]$frame = SSHIDS::frame();
	}

hook FTP::log_policy(rec: FTP::Info, id: Log::ID, filter: Log::Filter)
	{
	if ( rec$cmdarg?$frame )
		rec$frame = rec$cmdarg$frame;
	}

# In a cluster these events run on the manager, which sees no packets. That is why they are here.
redef record DHCP::Info += {
	frame: count &log &optional;
	vlan: count &log &optional;
	## Sources of the client's and the server's frames, and of each server's first.
	src_mac: string &log &optional;
	server_mac: string &log &optional;
	server_macs: vector of string &log &optional;
};

event DHCP::aggregate_msgs(ts: time, id: conn_id, uid: string, is_orig: bool,
    msg: DHCP::Msg, options: DHCP::Options) &priority=2
	{
	local row = DHCP::log_info;
	local link = get_current_packet_header()$l2;

	if ( ! row?$frame )
		row$frame = SSHIDS::frame();
	if ( link?$vlan )
		row$vlan = link$vlan;
	if ( link?$src && msg$op == 2 )
		row$server_mac = link$src;
	else if ( link?$src )
		row$src_mac = link$src;

	if ( ! row?$servers )
		return;
	if ( ! row?$server_macs )
		row$server_macs = vector();
	if ( |row$server_macs| < |row$servers| )
		row$server_macs += link?$src ? link$src : "-";
	}

event modbus_message(c: connection, headers: ModbusHeaders, is_orig: bool)
	{
	c$modbus$frame = SSHIDS::frame();
	}
