package configbinding

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/text"
)

// The extra keys that templates draw on.
const (
	dmaapKey = "dmaap"
	relsKey  = "rels"
	relKey   = "rel"
)

const policiesMember = "policies"

// component is the keys under one name. Stored JSON is checked but never decoded
// and encoded again, which keeps the order of members and the spelling of numbers.
type component struct {
	name string
	kv.Snapshot
	vetted *vetted
}

// extra returns the JSON of an extra key, or nil if there is none.
func (c component) extra(key string) ([]byte, error) {
	i := slices.IndexFunc(c.Extras, func(e kv.Entry) bool { return e.Key == key })
	if i < 0 {
		return nil, nil
	}
	return c.checked(c.Extras[i])
}

// decodeExtra leaves into as it is if there is no such key.
func (c component) decodeExtra(key, shape string, into any) error {
	value, err := c.extra(key)
	if value == nil {
		return err
	}
	if json.Unmarshal(value, into) != nil {
		return web.Errorf(http.StatusInternalServerError, "the key %q must hold %s; correct it in the key-value store", c.name+":"+key, shape)
	}
	return nil
}

func (c component) checked(entry kv.Entry) ([]byte, error) {
	return c.plain(c.name+":"+entry.Key, entry.Value)
}

// plain returns a stored value as plain JSON, even if it came from a file that
// an editor saved with a byte order mark or the like.
func (c component) plain(key string, value []byte) ([]byte, error) {
	if c.vetted.isJSON(value) {
		return value, nil
	}
	tidied, err := text.JSON(value)
	if err == nil && tidied == nil {
		err = errors.New("it is blank")
	}
	if err != nil {
		return nil, web.Errorf(http.StatusInternalServerError, "the key %q does not hold JSON; correct it in the key-value store: %v", key, err)
	}
	return tidied, nil
}

// assemble builds the reply of /service_component_all.
func assemble(config []byte, c component) ([]byte, error) {
	names, values := []string{"config"}, map[string][]byte{"config": config}
	for _, entry := range c.Extras {
		name, _, _ := strings.Cut(entry.Key, ":")
		ending := entry.Key[strings.LastIndexByte(entry.Key, ':')+1:]
		if ending == dmaapKey || ending == relsKey || name == policiesMember {
			continue
		}
		value, err := c.checked(entry)
		if err != nil {
			return nil, err
		}
		if values[name] == nil {
			names = append(names, name)
		}
		values[name] = value
	}
	pieces := make([][]byte, 0, 4*len(names)+2*len(c.Policies)+5) // joined once, since policies may be large
	for _, name := range names {
		quoted, err := json.Marshal(name)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, []byte(","), quoted, []byte(":"), values[name])
	}
	pieces[0] = []byte("{")
	pieces, err := c.appendPolicies(pieces)
	if err != nil {
		return nil, err
	}
	return bytes.Join(append(pieces, []byte("}")), nil), nil
}

func (c component) appendPolicies(pieces [][]byte) (_ [][]byte, err error) {
	if c.Event == nil && len(c.Policies) == 0 {
		return pieces, nil
	}
	event := []byte("{}")
	if c.Event != nil {
		if event, err = c.checked(kv.Entry{Key: "policies/event", Value: c.Event}); err != nil {
			return nil, err
		}
	}
	pieces = append(pieces, []byte(`,"`+policiesMember+`":{"event":`), event, []byte(`,"items":[`))
	for i, entry := range c.Policies {
		item, err := c.checked(entry)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			pieces = append(pieces, []byte(","))
		}
		pieces = append(pieces, item)
	}
	return append(pieces, []byte("]}")), nil
}
