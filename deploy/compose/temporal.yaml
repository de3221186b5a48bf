# Temporal's dynamic configuration. The server does not start without this file.

# The default of 20 adds tens of milliseconds to each step when shards are few.
history.transferProcessorMaxPollRPS: [{value: 2000}]
# One server gains nothing from more partitions.
matching.numTaskqueueReadPartitions: [{value: 1}]
matching.numTaskqueueWritePartitions: [{value: 1}]
frontend.enableServerVersionCheck: [{value: false}]
