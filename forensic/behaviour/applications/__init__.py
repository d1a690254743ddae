"""Facts about what clients say to servers: channels and their rhythm, domains, web requests and Windows roles."""
