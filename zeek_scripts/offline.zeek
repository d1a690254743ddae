##! Everything, for reading a capture: what ``sshids --parser zeek`` loads.

@load ./__load__
@load ./packets
@load ./fingerprints
@load ./secrets

module SSHIDS_Offline;

redef record DNS::Info += { frame: count &log &optional; };
redef record HTTP::Info += { frame: count &log &optional; };
redef record SSL::Info += { frame: count &log &optional; };
redef record FTP::Info += { frame: count &log &optional; };
redef record Modbus::Info += { frame: count &log &optional; };

# Stock Zeek leaves out some frequent calls, and rules may count them.
redef DCE_RPC::ignored_operations = { };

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

event ssl_plaintext_data(c: connection, is_client: bool, record_version: count, content_type: count, length: count)
	{
	if ( c?$ssl && ! c$ssl?$frame )
		c$ssl$frame = SSHIDS::frame();
	}

redef record FTP::CmdArg += { frame: count &optional; };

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

event modbus_message(c: connection, headers: ModbusHeaders, is_orig: bool)
	{
	c$modbus$frame = SSHIDS::frame();
	}

function logged_names(prefix: string, fields: record_field_table): vector of string
	{
	local names: vector of string;

	for ( name, field in fields )
		if ( field$log && starts_with(field$type_name, "record ") )
			names += logged_names(prefix + name + ".", record_fields(field$type_name[7:]));
		else if ( field$log )
			names += prefix + name;

	return names;
	}

# Zeek writes no file for a log without rows. These headers tell "none seen" from "not looked for".
event zeek_done()
	{
	local headers = open("all_headers.log");

	for ( id, stream in Log::active_streams )
		{
		local filter = Log::get_filter(id, "default");

		if ( filter$name != "default" || ! stream?$path )
			next;

		local names = logged_names("", record_fields(stream$columns));

		for ( at, name in names )
			if ( name in filter$field_name_map )
				names[at] = filter$field_name_map[name];

		write_file(headers, "#path\t" + stream$path + "\n#fields\t" + join_string_vec(sort(names, strcmp), "\t") + "\n");
		}

	close(headers);
	}
