package openstacktest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

type (
	// A handler runs with the cloud locked.
	handler func(call) reply
	object  map[string]any
)

type call struct {
	*http.Request
	body []byte
	// microversion is set for Nova.
	microversion int
}

type reply struct {
	status int
	body   any
	token  string
}

func (c *Cloud) serve(route Route, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
		if err != nil {
			return
		}
		request := call{Request: r.Clone(context.WithoutCancel(r.Context())), body: body}
		perform := func() reply {
			defer c.lock()()
			return c.admit(route, request, handle)
		}
		answer := c.nextMishap(route)(request, perform)
		if answer.status == 0 {
			panic(http.ErrAbortHandler) // closes the connection
		}
		if answer.token != "" {
			w.Header().Set("X-Subject-Token", answer.token)
		}
		if text, ok := answer.body.(string); ok {
			http.Error(w, text, answer.status)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(answer.status)
		if answer.body != nil {
			_ = json.NewEncoder(w).Encode(answer.body) // the caller may have left
		}
	}
}

func (c *Cloud) admit(route Route, r call, handle handler) reply {
	if route != LogIn && !c.tokens[r.Header.Get("X-Auth-Token")] {
		return unauthorized()
	}
	if asked := r.Header.Get("X-OpenStack-Nova-API-Version"); asked != "" && r.under(nova) && c.settings.Microversion >= 0 {
		if _, err := fmt.Sscanf(asked, "2.%d", &r.microversion); err != nil || r.microversion < 1 || r.microversion > c.newestMicroversion() {
			return r.fail(http.StatusNotAcceptable, "Version %s is not supported by the API.", asked)
		}
	}
	return handle(r)
}

func (r call) under(service string) bool { return strings.HasPrefix(r.URL.Path, service) }

// decode refuses any field that into lacks.
func (r call) decode(into any) error {
	if r.Header.Get("Content-Type") != "application/json" {
		return fmt.Errorf("the content type is %q", r.Header.Get("Content-Type"))
	}
	decoder := json.NewDecoder(bytes.NewReader(r.body))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// fail answers in the form of the service that was called.
func (r call) fail(status int, format string, args ...any) reply {
	message := fmt.Sprintf(format, args...)
	switch {
	case r.under(neutron):
		return neutronError(status, "HTTP"+strings.ReplaceAll(http.StatusText(status), " ", ""), message)
	case r.under(glance):
		return reply{status: status, body: message}
	}
	kinds := map[int]string{400: "badRequest", 403: "forbidden", 404: "itemNotFound", 409: "conflictingRequest", 413: "overLimit", 429: "overLimit"}
	return reply{status: status, body: object{cmp.Or(kinds[status], "computeFault"): object{"code": status, "message": message}}}
}

func (r call) invalid(format string, args ...any) reply {
	return r.fail(http.StatusBadRequest, format, args...)
}

func neutronError(status int, kind, message string) reply {
	return reply{status: status, body: object{"NeutronError": object{"type": kind, "message": message, "detail": ""}}}
}

// page answers with those items after the marker that the filters let through.
func (c *Cloud) page(r call, collection string, items []object, passes func(item object, filter, value string) bool) reply {
	query := r.URL.Query()
	if marker := query.Get("marker"); marker != "" {
		i := slices.IndexFunc(items, func(item object) bool { return item["id"] == marker })
		if i < 0 && (r.under(neutron) || r.under(cinder)) {
			return r.fail(http.StatusNotFound, "Marker %s could not be found.", marker)
		} else if i < 0 {
			return r.invalid("marker [%s] not found", marker)
		}
		items = items[i+1:]
	}
	for filter := range query {
		if filter != "marker" && filter != "fields" && !c.settings.IgnoreFilters {
			items = slices.DeleteFunc(items, func(item object) bool { return !passes(item, filter, query.Get(filter)) })
		}
	}
	body := object{}
	if size := cmp.Or(c.settings.PageSize, 1000); len(items) >= size {
		items = items[:size]
		query.Set("marker", fmt.Sprint(items[size-1]["id"]))
		if r.under(glance) {
			body["next"] = "/v2/images?" + query.Encode()
		} else {
			body[collection+"_links"] = []object{{"rel": "next", "href": c.url + r.URL.Path + "?" + query.Encode()}}
		}
	}
	body[collection] = append([]object{}, items...)
	return reply{status: http.StatusOK, body: body}
}

func fieldEquals(item object, filter, value string) bool { return fmt.Sprint(item[filter]) == value }

// newestFirst renders objects in the order of Nova's and Cinder's lists.
func newestFirst[T any](all []T, render func(T) object) (items []object) {
	for _, item := range slices.Backward(all) {
		items = append(items, render(item))
	}
	return items
}
