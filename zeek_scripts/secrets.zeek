##! Puts passwords, cookies, tokens and the start of request bodies in the logs, in clear. Rules need them; think
##! twice before loading this where logs are kept.

@load base/protocols/ftp
@load base/protocols/http

module SSHIDS_Secrets;

export {
	## Bytes of a request body that are logged.
	option max_body = 2048;

	## Bytes of other header lines that are logged for one request.
	option max_headers = 16384;
}

redef FTP::default_capture_password = T;
redef HTTP::default_capture_password = T;

redef record HTTP::Info += {
	## The request's header lines that have no column, joined by `` | ``.
	other_headers: string &log &optional;
	cookie: string &log &optional;
	authorization: string &log &optional;
	## The start of the request body. Of a multipart one, the parts' contents.
	request_body: string &log &optional;
};

const have_columns = set("HOST", "REFERER", "USER-AGENT", "ORIGIN",
    "CONTENT-TYPE");

event http_header(c: connection, is_orig: bool, original_name: string,
    name: string, value: string)
	{
	if ( ! is_orig || ! c?$http || name in have_columns )
		return;

	if ( name == "COOKIE" )
		c$http$cookie = value;
	else if ( name == "AUTHORIZATION" )
		c$http$authorization = value;
	else if ( ! c$http?$other_headers )
		c$http$other_headers = original_name + ": " + value;
	else if ( |c$http$other_headers| < max_headers )
		c$http$other_headers += " | " + original_name + ": " + value;
	}

event http_entity_data(c: connection, is_orig: bool, length: count,
    data: string)
	{
	if ( ! is_orig || ! c?$http )
		return;

	local so_far = c$http?$request_body ? c$http$request_body : "";

	if ( |so_far| < max_body )
		c$http$request_body = so_far + data[: max_body - |so_far|];
	}

@ifdef ( SSHIDS_ICMP::Info )
redef record SSHIDS_ICMP::Info += {
	## The start of echo data that is text.
	payload: string &log &optional;
};

hook SSHIDS_ICMP::log_policy(rec: SSHIDS_ICMP::Info, id: Log::ID,
    filter: Log::Filter)
	{
	if ( rec?$payload_kind && rec$payload_kind == "text" )
		rec$payload = rec$data;
	}
@endif
