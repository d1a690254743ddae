##! Adds to http.log the headers that hold no secret.

@load base/protocols/http

module SSHIDS_HTTP;

redef record HTTP::Info += {
	## The request target as sent.
	raw_uri: string &log &optional;
	## The request's HTTP version.
	request_version: string &log &optional;
	## The request's Content-Type.
	content_type: string &log &optional;
	## The reply's Server header.
	server: string &log &optional;
	## The reply's Content-Type, without parameters.
	resp_content_type: string &log &optional;
};

event http_request(c: connection, method: string, original_URI: string,
    unescaped_URI: string, version: string)
	{
	c$http$raw_uri = original_URI;
	c$http$request_version = version;
	}

event http_header(c: connection, is_orig: bool, name: string, value: string)
	{
	if ( ! c?$http )
		return;

	# The parts of a multipart body have headers too, which come later.
	if ( is_orig && name == "CONTENT-TYPE" && ! c$http?$content_type )
		c$http$content_type = value;
	else if ( ! is_orig && name == "CONTENT-TYPE" && ! c$http?$resp_content_type )
		c$http$resp_content_type = split_string1(value, /;/)[0];
	else if ( ! is_orig && name == "SERVER" )
		c$http$server = value;
	}
