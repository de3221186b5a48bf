cloud {
	name = "rack"
	provider { provider "byon" }
	user { }
	cloudCompute {
		templates ([
			POOL : computeTemplate {
				username "ops"
				keyFile "ops.pem"
				localDirectory "upload"
				custom ([
					"nodesList" : ([
						([ "id" : "a{0}", "host-list" : "alpha, 192.0.2.8," ]),
						([ "host-range" : "192.0.2.9-192.0.2.11", "username" : "guest", "credential" : "open sesame" ]),
						([ "host-range" : "192.0.2.16/29" ])
					]),
					"stopMachine" : { ip -> println "stop ${ip}" }
				])
			}
		])
	}
	custom ([ "cleanGsFilesOnShutdown" : "true", "itemsToClean" : ([ "/srv/work", "/", "${home}/x" ]) ])
}
