package ec2test

import (
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// proxy is what stands between a client and the truth: faults, lag and pages.
type proxy struct {
	backend *backend

	deciding sync.Mutex
	decide   func(Call) Fault

	mu       sync.Mutex
	calls    map[string]int
	hidden   map[string]bool
	pageSize int
	// pages has the rest of each list that is being read, by its token.
	pages    map[string]page
	deferred []func()
}

type page struct {
	root, set string
	items     []*node
	empty     bool
}

func newProxy(b *backend) *proxy {
	return &proxy{backend: b, calls: map[string]int{}, hidden: map[string]bool{}, pages: map[string]page{}}
}

func (p *proxy) direct() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm() // moto refuses what is left of a bad one
		p.backend.do(r.Form).write(w)
	})
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ParseForm() != nil {
		panic(http.ErrAbortHandler) // the client has gone
	}
	action := r.Form.Get("Action")
	if !strings.Contains(r.Header.Get("Authorization"), "Credential="+AccessKeyID+"/") {
		refusal(action, "AuthFailure").write(w)
		return
	}
	fault := p.faultOf(Call{Action: action, Zone: p.backend.zoneOf(r.Form), Form: maps.Clone(r.Form)})
	params := r.Form
	if fault.Late > 0 {
		p.later(fault.Late, func() { p.serve(params, fault) })
		panic(http.ErrAbortHandler)
	}
	result := p.serve(params, fault)
	if fault.LoseReply {
		panic(http.ErrAbortHandler)
	}
	if fault.ReplyCode != "" {
		result = refusal(action, fault.ReplyCode)
	}
	result.write(w)
}

func (p *proxy) faultOf(call Call) Fault {
	p.mu.Lock()
	p.calls[call.Action]++
	p.mu.Unlock()

	p.deciding.Lock()
	defer p.deciding.Unlock()
	if p.decide == nil {
		return Fault{}
	}
	return p.decide(call)
}

func (p *proxy) serve(params url.Values, fault Fault) reply {
	p.mu.Lock()
	defer p.mu.Unlock()
	action := params.Get("Action")
	switch {
	case fault.Code != "":
		return refusal(action, fault.Code)
	case p.hidden[params.Get("InstanceId")] || p.hidden[params.Get("InstanceId.1")]:
		return refusal(action, "InvalidInstanceID.NotFound")
	case p.hidden[params.Get("AllocationId")]:
		return refusal(action, "InvalidAllocationID.NotFound")
	case params.Has("NextToken"):
		rest, ok := p.pages[params.Get("NextToken")]
		if !ok {
			return refusal(action, "InvalidPaginationToken")
		}
		return p.turn(rest)
	case action == "TerminateInstances" && fault.Linger > 0:
		id := params.Get("InstanceId.1")
		p.laterLocked(fault.Linger, func() { p.backend.endLingering(id) })
		return p.backend.linger(id)
	}

	result := p.backend.do(params)
	switch {
	case !result.ok():
	case strings.HasPrefix(action, "Describe"):
		return p.list(params, result)
	case action == "AllocateAddress":
		p.hide(result.body.text("allocationId"), fault.Hide)
	case action == "RunInstances" && !result.repeated:
		p.hide(result.body.text("instanceId"), fault.Hide)
		if fault.Stillborn != "" {
			p.backend.abort(result.body.text("instanceId"), fault.Stillborn)
		}
	}
	return result
}

func (p *proxy) hide(id string, wait time.Duration) {
	if wait == 0 {
		return
	}
	p.hidden[id] = true
	p.laterLocked(wait, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.hidden, id)
	})
}

// list takes out what is hidden, and pages the rest.
func (p *proxy) list(params url.Values, result reply) reply {
	for _, set := range result.body.Children {
		set.Children = slices.DeleteFunc(set.Children, func(item *node) bool {
			return p.hidden[item.text("allocationId")] || p.hidden[item.text("instanceId")]
		})
	}
	set, paged := map[string]string{
		"DescribeInstances": "reservationSet", "DescribeVolumes": "volumeSet", "DescribeNetworkInterfaces": "networkInterfaceSet",
		"DescribeSubnets": "subnetSet", "DescribeSecurityGroups": "securityGroupInfo", "DescribeVpcs": "vpcSet",
	}[params.Get("Action")]
	if !paged || p.pageSize == 0 {
		return result
	}
	return p.turn(page{root: result.body.XMLName.Local, set: set, items: result.body.find(set).Children, empty: true})
}

func (p *proxy) turn(rest page) reply {
	n := min(max(p.pageSize, 1), len(rest.items))
	if rest.empty {
		n = 0
	}
	body := element(rest.root, element(rest.set, rest.items[:n]...))
	if rest.items, rest.empty = rest.items[n:], !rest.empty; len(rest.items) > 0 {
		token := rand.Text()
		p.pages[token] = rest
		body.Children = append(body.Children, leaf("nextToken", token))
	}
	return reply{status: http.StatusOK, body: body}
}

func (p *proxy) later(wait time.Duration, do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.laterLocked(wait, do)
}

// laterLocked calls do after the wait, or from settle if that comes first.
func (p *proxy) laterLocked(wait time.Duration, do func()) {
	once := sync.OnceFunc(do)
	timer := time.AfterFunc(wait, once)
	p.deferred = append(p.deferred, func() {
		timer.Stop()
		once()
	})
}

func (p *proxy) settle() {
	for {
		p.mu.Lock()
		deferred := p.deferred
		p.deferred = nil
		p.mu.Unlock()
		if len(deferred) == 0 {
			return
		}
		for _, do := range deferred {
			do()
		}
	}
}
