##! Zeek writes no file for a log without rows. all_headers.log holds every log's header, so that a reader can tell
##! "none seen" from "not looked for".

module SSHIDS_Headers;

function logged_names(prefix: string, fields: record_field_table): vector of
    string
	{
	local names: vector of string;

	for ( name, field in fields )
		if ( field$log && starts_with(field$type_name, "record ") )
			names += logged_names(prefix + name + ".", record_fields(field$type_name[7
			    :]));
		else if ( field$log )
			names += prefix + name;

	return names;
	}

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

		write_file(headers, "#path\t" + stream$path + "\n#fields\t" + join_string_vec(
		    sort(names, strcmp), "\t") + "\n");
		}

	close(headers);
	}
