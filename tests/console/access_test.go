package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func signingIn(t *testing.T, b *tab) {
	b.load()
	b.see("h1", "Sign in")
	b.review("sign-in")
	b.fill("#token", "wrong"+kb.Enter)
	b.see("[role=alert]", "The token was not accepted")

	b.signIn("admin")
	assert.Zero(t, evaluate[int](b, "localStorage.length + document.cookie.length"), "a token does not outlast its tab")
	b.press("[aria-label='Sign out']", "")
	b.see("h1", "Sign in")
	assert.Zero(t, evaluate[int](b, "sessionStorage.length"))

	answerPrompts(b)
	b.press("button", "name and password")
	b.see(".caller", "noc")

	b.expect("TrustedHTML")
	assert.Equal(t, "TypeError", evaluate[string](b, "try { document.body.innerHTML = '<b>'; 'allowed' } catch (error) { error.name }"))
	otherSitesAreRefused(t, b)
}

// answerPrompts types the name and password whenever the browser asks for them.
func answerPrompts(b *tab) {
	require.NoError(b.t, chromedp.Listen(b.ctx, func(event any) {
		// A listener may not wait for the browser. If a call fails, the page never gets its reply.
		go func() {
			switch e := event.(type) {
			case *fetch.EventRequestPaused:
				_, _ = chromedp.Call(b.ctx, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
			case *fetch.EventAuthRequired:
				_, _ = chromedp.Call(b.ctx, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: e.RequestID, AuthChallengeResponse: &fetch.AuthChallengeResponse{
					Response: fetch.AuthChallengeResponseResponseProvideCredentials, Username: "noc", Password: password,
				}})
			}
		}()
	}))
	_, err := chromedp.Call(b.ctx, fetch.Enable, fetch.EnableParams{HandleAuthRequests: new(true)})
	require.NoError(b.t, err)
}

// otherSitesAreRefused opens a page of another origin in a browser that holds an operator's password.
func otherSitesAreRefused(t *testing.T, b *tab) {
	base := b.site.origin + prefix
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = fmt.Fprintf(w, `<iframe src="%s/console/"></iframe>
			<form method="post" target="_self" action="%[1]s/api/v1/policy-delivery/catch-up"><button>Send</button></form>`, base)
	}))
	defer other.Close()
	b.expect("request to "+other.URL, "request to data:", "frame-ancestors", "status of 403", "favicon.ico")
	scripts := len(b.requested("main.js"))
	b.do(chromedp.Navigate(other.URL))
	assert.Len(t, b.requested("main.js"), scripts, "the console does not run in a frame")

	b.focus("button", "Send")
	_, err := chromedp.RunResponse(b.ctx, chromedp.KeyEvent(kb.Enter))
	require.NoError(t, err)
	b.see("body", "requests from web pages of another origin are refused")
}

func keyboardAndTheme(t *testing.T, b *tab) {
	b.do(chromedp.Reload())
	b.see("h1", "Deployments")
	b.keys(kb.Tab)
	b.focusIs("a", "Skip to content")
	b.keys(kb.Enter)
	b.focusIs("main", "")

	b.press("nav a", "Worker pools")
	b.see("h1", "Worker pools")
	b.shortcut("/")
	b.focusIs("[aria-label='Search deployments']", "")
	b.keys("a/b&c")
	b.until("location.hash === %q", "#/deployments?search=a%2Fb%26c")
	b.see(".empty", "No deployment matches")
	b.focusIs("[type=search]", "")

	ground := func() string {
		return evaluate[string](b, "getComputedStyle(document.documentElement).backgroundColor")
	}
	light := ground()
	b.prefer("dark")
	dark := ground()
	assert.NotEqual(t, light, dark)
	b.prefer("light")
	b.press("[aria-label='Switch to the dark theme']", "")
	b.do(chromedp.Reload())
	b.see("h1", "Deployments")
	assert.Equal(t, dark, ground())
}
