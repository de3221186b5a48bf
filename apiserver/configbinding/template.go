package configbinding

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/apiserver/internal/web"
)

const (
	// unresolvedHeader counts the templates that gave nothing. Components rely on
	// getting an empty value for those, so they cannot be errors.
	unresolvedHeader = "X-Unresolved-Templates"
	maxResolvedBytes = 64 << 20
)

// binder resolves the templates of one configuration. It reads an extra key, and
// looks up a service, only when a template needs it, and only once.
type binder struct {
	keys      component
	source    *source
	streams   map[string]json.RawMessage
	related   []string
	addresses map[string]string
}

// resolve returns config itself if it has no templates.
func (b *binder) resolve(ctx context.Context, config []byte) ([]byte, error) {
	var resolved []byte
	copied := 0
	for start, end := range stringValues(config) {
		value, err := b.replacement(ctx, config[start:end])
		if err != nil {
			return nil, err
		}
		if value == nil {
			continue
		}
		resolved = append(append(resolved, config[copied:start]...), value...)
		if copied = end; len(resolved) > maxResolvedBytes {
			return nil, web.Errorf(http.StatusInternalServerError, "the templates of %q resolve to more than the limit of %d MiB", b.keys.name, maxResolvedBytes>>20)
		}
	}
	if resolved == nil {
		return config, nil
	}
	return append(resolved, config[copied:]...), nil
}

// replacement returns the JSON that stands for a string literal, or nil if it is no template.
func (b *binder) replacement(ctx context.Context, literal []byte) ([]byte, error) {
	// Encoders, Go's among them, may write a bracket as an escape.
	if first := literal[1]; first != '<' && first != '{' && first != '\\' {
		return nil, nil
	}
	var value string
	if err := json.Unmarshal(literal, &value); err != nil {
		return nil, err
	}
	if name, ok := marked(value, "<<", ">>"); ok {
		return b.stream(name)
	}
	if parts, ok := marked(value, "{{", "}}"); ok {
		return b.services(ctx, parts)
	}
	return nil, nil
}

// marked returns the trimmed inside of the marker that value starts with.
func marked(value, opening, closing string) (string, bool) {
	rest, ok := strings.CutPrefix(value, opening)
	end := strings.IndexAny(rest, opening+closing)
	if !ok || end < 0 || !strings.HasPrefix(rest[end:], closing) {
		return "", false
	}
	return strings.TrimSpace(rest[:end]), true
}

func (b *binder) stream(name string) ([]byte, error) {
	if b.streams == nil {
		b.streams = map[string]json.RawMessage{}
		if err := b.keys.decodeExtra(dmaapKey, "an object", &b.streams); err != nil {
			return nil, err
		}
	}
	if details, ok := b.streams[name]; ok && name != "" {
		return details, nil
	}
	b.source.unresolved++
	return []byte("{}"), nil
}

// services lists the address of each related service whose name contains one of parts.
func (b *binder) services(ctx context.Context, parts string) ([]byte, error) {
	if err := b.loadRelated(); err != nil {
		return nil, err
	}
	found := []string{}
	for part := range strings.SplitSeq(parts, ",") {
		for _, service := range b.related {
			if !refersTo(part, service) {
				continue
			}
			address, err := b.locate(ctx, service)
			if err != nil {
				return nil, err
			}
			if address != "" {
				found = append(found, address)
			}
		}
	}
	if len(found) == 0 {
		b.source.unresolved++
	}
	return json.Marshal(found)
}

// generatedPrefix is the random start of a component name that no blueprint chose.
var generatedPrefix = regexp.MustCompile(`^s?[0-9a-f]{32}`)

// refersTo keeps a part such as "db" from matching random hex digits by chance.
func refersTo(part, service string) bool {
	if !generatedPrefix.MatchString(part) {
		service = generatedPrefix.ReplaceAllString(service, "")
	}
	return part != "" && strings.Contains(service, part)
}

// loadRelated reads both spellings of the key: DCAE's plugins write :rel, and its readers ask for :rels.
func (b *binder) loadRelated() error {
	if b.addresses != nil {
		return nil
	}
	b.addresses = map[string]string{}
	const shape = "an array of service names"
	if err := b.keys.decodeExtra(relsKey, shape, &b.related); err != nil {
		return err
	}
	var more []string
	if err := b.keys.decodeExtra(relKey, shape, &more); err != nil {
		return err
	}
	for _, service := range more {
		if !slices.Contains(b.related, service) {
			b.related = append(b.related, service)
		}
	}
	return nil
}

func (b *binder) locate(ctx context.Context, service string) (address string, err error) {
	address, known := b.addresses[service]
	if !known {
		address, err = b.source.locate(ctx, service)
		b.addresses[service] = address
	}
	return address, err
}

// stringValues yields the bounds, quotes included, of each string in valid JSON
// that is not the name of a member.
func stringValues(document []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for end := 0; ; {
			offset := bytes.IndexByte(document[end:], '"')
			if offset < 0 {
				return
			}
			start := end + offset
			for end = start + 1; document[end] != '"'; end++ {
				if document[end] == '\\' {
					end++
				}
			}
			end++
			isName := bytes.HasPrefix(bytes.TrimLeft(document[end:], " \t\r\n"), []byte(":"))
			if !isName && !yield(start, end) {
				return
			}
		}
	}
}
