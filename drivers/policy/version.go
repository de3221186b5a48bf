package policy

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/policy/internal/body"
)

// Version is what the engine calls this version, or "". It need not change when the content does.
func (p Policy) Version() string { return body.Members(p.Body).Text("policyVersion") }

// Digest identifies the id and content, whatever the spacing and the order of members.
func (p Policy) Digest() string {
	content := []byte(p.Body)
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) == nil {
		content, _ = json.Marshal(value) // what was decoded can be encoded
	}
	sum := sha256.Sum256(slices.Concat(body.Quote(p.ID), content))
	return hex.EncodeToString(sum[:])
}

// Older reports whether version a comes before b. Only numbers, such as 9 or
// 1.0.10, have an order: any other text is neither older nor newer than anything.
func Older(a, b string) bool {
	left, right := versionParts(a), versionParts(b)
	return left != nil && right != nil && slices.CompareFunc(left, right, func(x, y string) int {
		return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
	}) < 0
}

// versionParts returns digits without their leading zeros, so that no number is too long to compare.
func versionParts(version string) []string {
	parts := strings.Split(version, ".")
	for i, part := range parts {
		if part == "" || strings.Trim(part, "0123456789") != "" {
			return nil
		}
		parts[i] = strings.TrimLeft(part, "0")
	}
	for len(parts) > 1 && parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	return parts
}
