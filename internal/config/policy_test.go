package config_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	legacyEngine   = "engine: {api: legacy, url: 'http://pdp/pdp/api'}, "
	decisionEngine = "engine: {api: decision, url: 'http://pdp'}, "
)

func TestPolicySettings(t *testing.T) {
	for settings, problem := range map[string]string{
		"removal_grace: 0s, catch_up_interval: 1s, script_attempts: 100": "",
		"removal_grace: -1s":       "removal_grace must not be negative",
		"catch_up_interval: 999ms": "catch_up_interval must be 1s or more",
		"script_timeout: 0s":       "script_timeout must be more than 0s",
		"script_attempts: 0":       "script_attempts must be from 1 to 100",
		"script_attempts: 101":     "script_attempts must be from 1 to 100",

		"notifications: {disabled: true}":                                        "needs a policy.engine",
		legacyEngine + "notifications: {url: 'wss://pdp/n'}":                     "",
		legacyEngine + "notifications: {username: me}":                           "",
		legacyEngine + "notifications: {url: 'ftp://pdp'}":                       "starts with ws:// or wss:// or http:// or https://",
		legacyEngine + "notifications: {url: 'ws://me:hunter2@pdp'}":             "must not hold credentials",
		legacyEngine + "notifications: {password: hunter2}":                      "password needs a username",
		legacyEngine + "notifications: {consumer_group: g}":                      "only for api: decision",
		decisionEngine + "notifications: {disabled: true}":                       "",
		decisionEngine + "notifications: {consumer_group: g}":                    "notifications.url must be given",
		decisionEngine + "notifications: {url: 'ws://mr'}":                       "starts with http:// or https://",
		decisionEngine + "notifications: {url: 'http://mr', consumer_group: ..}": "consumer_group must be",
	} {
		_, err := load(t, "policy: {"+settings+"}")
		if problem == "" {
			assert.NoError(t, err, settings)
			continue
		}
		require.ErrorContains(t, err, problem, settings)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestNotificationsAreAnEndpoint(t *testing.T) {
	got, err := load(t, "policy: {"+decisionEngine+"notifications: {url: 'https://mr/events/T', ca_file: ca.pem, consumer_group: site-1}}")
	require.NoError(t, err)
	assert.Equal(t, "site-1", got.Policy.Notifications.ConsumerGroup)
	assert.FileExists(t, filepath.Join(filepath.Dir(got.Policy.Notifications.CAFile), "site.yaml"))
}
