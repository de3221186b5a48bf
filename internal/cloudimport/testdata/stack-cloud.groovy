cloud {
	configuration { className "org.cloudifysource.esc.driver.provisioning.openstack.OpenStackCloudifyDriver" }
	provider { provider "openstack-nova" }
	user { user "research:${login}"; apiKey apiKey }
	cloudNetwork {
		management { networkConfiguration { name "backbone"; subnets { subnet { range "192.0.2.0/24" } } } }
		templates ([ "APPS" : networkConfiguration { name "apps" } ])
	}
	cloudCompute {
		templates ([
			"small box" : computeTemplate {
				imageId "North/debian-12"
				hardwareId "North/2"
				keyFile keyFile
				localDirectory "upload"
				privileged isRoot
				computeNetwork { networks (["storage"]) }
				options ([ keyPairName : "lab", autoAssignFloatingIp : true, externalNetworkName : "outside" ])
				overrides ([ "openstack.endpoint" : "https://keystone.example.org/v2.0" ])
				custom ([ "openstack.compute.zone" : "rack1" ])
			}
		])
	}
}
