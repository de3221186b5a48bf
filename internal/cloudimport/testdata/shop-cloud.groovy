cloud {
	name = "shop"
	configuration {
		connectToPrivateIp false
		managementMachineTemplate "WEB"
		managementStorageTemplate "DATA"
		components { orchestrator { startMachineTimeoutInSeconds 600 } }
	}
	provider {
		provider "aws-ec2"
		machineNamePrefix "Shop_Agent_"
		managementOnlyFiles ([])
	}
	user {
		user accessKey
		apiKey apiKey
	}
	cloudStorage {
		templates ([
			DATA : storageTemplate { size 5; deviceName "/dev/sdf" },
			LOGS : storageTemplate { size 1; deviceName "/dev/sdg" }
		])
	}
	cloudCompute {
		templates ([
			WEB : computeTemplate {
				imageId "${region}/ami-0a1b2c3d"
				hardwareId hardware
				locationId "${region}b"
				machineMemoryMB 2048
				username "deploy"
				keyFile "../keys/shop.pem"
				localDirectory "upload"
				remoteDirectory "/srv/shop"
				privileged true
				env ([ MODE : "0123", "HINT" : "\${kept}" ])
				initializationCommand "echo \$HOME\ncurl ${mirror}/setup"
				installer { remoteExecutionPort 2222 }
				options ([ "securityGroups" : ["web", group] as String[], "keyPair" : "shop", "spotPrice" : 1 ])
			},
			DESK : computeTemplate {
				imageId "us-west-2/ami-4e5f6a7b"
				hardwareId "t3.large"
				username "Administrator"
				password adminPassword
				remoteDirectory "/C\$/Users/Administrator/shop"
				remoteExecution org.cloudifysource.domain.cloud.RemoteExecutionModes.WINRM
				installer { remoteExecutionPort 5985 }
				colour "red"
			}
		])
	}
}
