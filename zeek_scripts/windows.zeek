##! Adds to kerberos.log what a request offered, and logs SMB writes and pipes.

@load base/protocols/krb
@load base/protocols/smb

module SSHIDS_Windows;

redef SMB::logged_file_actions += {
	SMB::FILE_WRITE,
	SMB::PIPE_OPEN
};

redef record KRB::Info += {
	## An AS request carried proof of the client's key.
	preauthenticated: bool &log &optional;
	## The ciphers that the client offered, in order.
	offered_ciphers: vector of string &log &optional;
};

# An encrypted timestamp, PKINIT in its forms, and FAST.
const proofs = set(2, 14, 16, 136, 138);

function cipher_name(code: count): string
	{
	if ( code in KRB::cipher_name )
		return KRB::cipher_name[code];

	# Zeek reads Microsoft's negative numbers, of one or two bytes, without their sign.
	local range = code < 256 ? 256 : 65536;
	return code >= range / 2 && code < range ? fmt("unknown--%d", range - code) :
	    fmt("unknown-%d", code);
	}

function note_ciphers(c: connection, msg: KRB::KDC_Request)
	{
	if ( ! c?$krb || ! msg?$encryption_types )
		return;

	c$krb$offered_ciphers = vector();

	for ( _, code in msg$encryption_types )
		c$krb$offered_ciphers += cipher_name(code);
	}

event krb_as_request(c: connection, msg: KRB::KDC_Request)
	{
	if ( ! c?$krb )
		return;

	note_ciphers(c, msg);
	c$krb$preauthenticated = F;

	if ( msg?$pa_data )
		for ( _, entry in msg$pa_data )
			if ( entry$data_type in proofs )
				c$krb$preauthenticated = T;
	}

event krb_tgs_request(c: connection, msg: KRB::KDC_Request)
	{
	note_ciphers(c, msg);
	}
