cloud2 {
	name = "old"
	provider { provider "brightbox" }
	user { user "me"; apiKey key }
	templates ([
		TINY : template {
			imageId "img-1"
			locationId "gb1"
			username "root"
			password rootPassword
			options ([ "domainName" : "example.org" ])
		}
	])
}
