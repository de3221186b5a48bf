package outbound

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/text"
)

const maxQuotedRunes = 200

// Reply is a system's answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	client *Client
}

// Err is nil for a 2xx status. Otherwise it wraps a StatusError, and is
// permanent unless the status invites another try.
func (r Reply) Err() error {
	if r.Status/100 == 2 {
		return nil
	}
	err := &StatusError{System: r.client.system, Status: r.Status, Detail: r.Quote(string(r.Body))}
	if r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden {
		// Such replies may echo the credentials that they refuse.
		err.Detail = cmp.Or(r.client.endpoint.LoginRemedy, "check its credentials in the configuration")
	}
	if Passing(r.Status) {
		return err
	}
	return fault.Permanent(err)
}

// Quote makes some of a reply fit for a message: one short line, without our credentials.
func (r Reply) Quote(part string) string {
	return text.OneLine(r.client.withoutCredentials(part), maxQuotedRunes)
}

// Decode reads the body of a 2xx reply into value, and is Err for any other.
func (r Reply) Decode(value any) error {
	if err := r.Err(); err != nil {
		return err
	}
	if err := json.Unmarshal(text.TrimBOM(r.Body), value); err != nil {
		return fault.Permanentf("%s did not answer with the expected JSON; check its URL in the configuration: %w", r.client.system, err)
	}
	return nil
}

// Passing reports whether an HTTP error status may go away by itself.
func Passing(status int) bool {
	return status >= 500 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
}

// StatusError is an answer with an error status.
type StatusError struct {
	System string
	Status int
	Detail string
}

func (e *StatusError) Error() string {
	summary := fmt.Sprintf("%s answered %d %s", e.System, e.Status, http.StatusText(e.Status))
	if e.Detail == "" {
		return summary
	}
	return summary + ": " + e.Detail
}
