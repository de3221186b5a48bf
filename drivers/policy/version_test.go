package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/drivers/policy"
)

func TestOnlyNumbersHaveAnOrder(t *testing.T) {
	for _, pair := range [][2]string{{"9", "10"}, {"1.0.9", "1.0.10"}, {"1.9.9", "2"}, {"0", "1"}, {"1", "1.0.1"}, {"99999999999999999999", "100000000000000000000"}} {
		assert.True(t, policy.Older(pair[0], pair[1]), pair)
		assert.False(t, policy.Older(pair[1], pair[0]), pair)
	}
	for _, pair := range [][2]string{{"1", "1.0.0"}, {"01", "1"}, {"", "1"}, {"beta", "2"}, {"1..2", "3"}, {"-1", "0"}} {
		assert.False(t, policy.Older(pair[0], pair[1]), pair)
		assert.False(t, policy.Older(pair[1], pair[0]), pair)
	}
}

func TestDigestFollowsContentAlone(t *testing.T) {
	digest := func(id, body string) string { return policy.Policy{ID: id, Body: []byte(body)}.Digest() }
	base := digest("a", `{"policyVersion":"1.0.0","config":{"x":9007199254740993,"y":2}}`)

	assert.Equal(t, base, digest("a", `{ "config": {"y":2, "x":9007199254740993}, "policyVersion":"1.0.0" }`))
	assert.NotEqual(t, base, digest("a", `{"policyVersion":"1.0.0","config":{"x":9007199254740992,"y":2}}`))
	assert.NotEqual(t, base, digest("b", `{"policyVersion":"1.0.0","config":{"x":9007199254740993,"y":2}}`))
}
