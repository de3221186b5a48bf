# As internal/embedded has them.
history.transferProcessorMaxPollRPS: [{value: 2000}]
matching.numTaskqueueReadPartitions: [{value: 1}]
matching.numTaskqueueWritePartitions: [{value: 1}]
frontend.enableServerVersionCheck: [{value: false}]
# So that a new namespace or search attribute is soon usable.
system.namespaceCacheRefreshInterval: [{value: 500ms}]
