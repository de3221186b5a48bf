package policytest

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/loopwright/loopwright/drivers/policy"
)

// VersionName is what the engine calls the nth version of a policy: "n" or "n.0.0".
func (e *Engine) VersionName(n int) string { return fmt.Sprintf(e.versionFormat, n) }

// Newest returns the config and number of a policy's newest version. The number is 0 if there is none.
func (e *Engine) Newest(id string) (configJSON string, n int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if n = len(e.versions[id]); n > 0 {
		configJSON = e.versions[id][n-1]
	}
	return configJSON, n
}

// Put adds the next version of a policy, counting from 1, and tells nobody.
func (e *Engine) Put(id, configJSON string) { e.edit(id, 0, configJSON) }

// Replace changes the content of a policy's newest version, or makes its first, and tells nobody.
func (e *Engine) Replace(id, configJSON string) { e.edit(id, 1, configJSON) }

// RollBack removes the newest version of a policy, and tells nobody.
func (e *Engine) RollBack(id string) { e.edit(id, 1) }

// Delete removes every version of a policy, and tells nobody. The next one is the first again.
func (e *Engine) Delete(id string) { e.remove(id) }

// Publish is Put with a notification.
func (e *Engine) Publish(id, configJSON string) {
	e.Notify(policy.Notice{ID: id, Version: e.edit(id, 0, configJSON)})
}

// Resubmit is Replace with a notification that the same version was loaded.
func (e *Engine) Resubmit(id, configJSON string) {
	e.Notify(policy.Notice{ID: id, Version: e.edit(id, 1, configJSON)})
}

// Withdraw is Delete with a notification that names every version, the newest first.
func (e *Engine) Withdraw(id string) {
	var notices []policy.Notice
	for n := e.remove(id); n > 0; n-- {
		notices = append(notices, policy.Notice{ID: id, Version: e.VersionName(n), Removed: true})
	}
	e.Notify(notices...)
}

// SetConditions replaces the matchingConditions that the legacy engine gives a
// policy, and tells nobody. Nil stands for the usual ONAPName of DCAE.
func (e *Engine) SetConditions(id string, conditions map[string]string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.conditions[id] = maps.Clone(conditions)
}

// Notify sends one message, true or not. A websocket gets it only if it is open
// now; the topic keeps it for each group that has ever polled.
func (e *Engine) Notify(notices ...policy.Notice) {
	message, _ := json.Marshal(e.message(notices)) // maps of texts and numbers can be encoded
	e.NotifyRaw(string(message))
}

// NotifyRaw is Notify for any text.
func (e *Engine) NotifyRaw(message string) { e.feed.publish(message) }

// edit drops a policy's newest versions and adds others. It names the version that is then the newest.
func (e *Engine) edit(id string, drop int, add ...string) (version string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	configs := e.versions[id]
	e.versions[id] = append(configs[:max(0, len(configs)-drop)], add...)
	return e.VersionName(len(e.versions[id]))
}

func (e *Engine) remove(id string) (versions int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	versions = len(e.versions[id])
	delete(e.versions, id)
	return versions
}
