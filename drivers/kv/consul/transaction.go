package consul

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/loopwright/loopwright/drivers/kv/internal/layout"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/text"
)

// The limits of a transaction that every version of Consul allows by default.
const (
	maxTransactionOps   = 64
	maxTransactionBytes = 512 << 10
)

const (
	verbGet         = "get"
	verbGetTree     = "get-tree"
	verbCheckAbsent = "check-not-exists"
)

func verbOf(op layout.Op) string {
	if op.Verb == layout.Check && op.Version == 0 {
		return verbCheckAbsent
	}
	return [...]string{
		layout.Check:      "check-index",
		layout.Set:        "set",
		layout.Fill:       "cas",
		layout.Replace:    "cas",
		layout.Delete:     "delete-cas",
		layout.DeleteTree: "delete-tree",
	}[op.Verb]
}

type operation struct {
	Verb  string
	Key   string
	Value []byte `json:",omitempty"`
	Flags uint64 `json:",omitempty"`
	Index uint64 `json:",omitempty"`
}

type entry struct {
	Key         string
	Value       []byte
	Flags       uint64
	CreateIndex uint64
	ModifyIndex uint64
}

// transact runs one transaction and returns the entries that it read or wrote.
func (b backend) transact(ctx context.Context, operations []operation) ([]entry, error) {
	request := make([]struct{ KV operation }, len(operations))
	for i, op := range operations {
		request[i].KV = op
	}
	answer, err := b.client.putJSON(ctx, "/v1/txn", request)
	if err != nil {
		return nil, err
	}
	switch answer.status {
	case http.StatusOK, http.StatusConflict:
	case http.StatusRequestEntityTooLarge:
		if bytes.HasPrefix(answer.body, []byte("Value for key")) {
			return nil, fmt.Errorf("%w for Consul; shrink it or raise limits.kv_max_value_size: %w", layout.ErrTooLarge, answer.err())
		}
		return nil, fmt.Errorf("%w; let Consul (limits.txn_max_req_len) and any proxy before it take requests of %d KiB", answer.err(), maxTransactionBytes>>10)
	default:
		return nil, answer.err()
	}
	var outcome struct {
		Results []struct{ KV entry }
		Errors  []struct{ What string }
	}
	if err := answer.decode(&outcome); err != nil {
		return nil, err
	}
	if len(outcome.Errors) > 0 {
		return nil, rolledBack(outcome.Errors[0].What)
	}
	if err := answer.err(); err != nil {
		return nil, err
	}
	entries := make([]entry, len(outcome.Results))
	for i, result := range outcome.Results {
		entries[i] = result.KV
	}
	return entries, nil
}

// rolledBack classifies the reason for a 409, which Consul gives only as text.
func rolledBack(reason string) error {
	if isDenial(reason) {
		return denied()
	}
	for _, failedCheck := range []string{"exist", "index"} {
		if strings.Contains(reason, failedCheck) {
			return layout.ErrConflict
		}
	}
	return fault.Permanentf("a transaction was refused by Consul: %s", text.OneLine(reason, maxQuotedRunes))
}
