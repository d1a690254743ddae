##! Logs FTP logins and changes, which stock Zeek leaves out. Passwords stay hidden.

@load base/protocols/ftp

redef FTP::logged_commands += {
	"USER",
	"PASS",
	"SITE",
	"MKD",
	"RMD",
	"RNFR",
	"RNTO",
	"CWD",
	"LIST",
	"NLST",
	"SYST",
	"TYPE",
	"PWD",
	"QUIT"
};
