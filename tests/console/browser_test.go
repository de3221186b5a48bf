package console_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	script "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

const wide, narrow, high = 1280, 400, 800

func findChromium(t *testing.T) string {
	if runtime.GOOS != "linux" {
		t.Skip("these tests look for processes in /proc, which needs Linux")
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if program, err := exec.LookPath(name); err == nil {
			return program
		}
	}
	t.Skip("chromium is not on PATH: install it, as .ci/install does")
	return ""
}

// startBrowser returns the context of a Chromium that can resolve no name. As root, chromedp turns its sandbox off.
func startBrowser(t *testing.T, program string) context.Context {
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.StartTimeout(harness.Patience), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(stop)
	ctx, closeBrowser := chromedp.NewContext(ctx)
	t.Cleanup(closeBrowser)
	require.NoError(t, chromedp.Do(ctx))
	return ctx
}

// tab is a page with storage of its own. Its test fails on any error in the browser's console,
// which is where breaches of the content policy go too, and on any request that leaves the site.
type tab struct {
	t    *testing.T
	ctx  context.Context //nolint:containedctx // it is how chromedp names a tab
	site *site

	mutex                        sync.Mutex
	requests, problems, expected []string
}

func (s *site) open(browser context.Context, t *testing.T) *tab {
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	b := &tab{t: t, ctx: ctx, site: s, expected: []string{"status of 401"}} // the console first tries without credentials
	t.Cleanup(func() {
		if t.Failed() {
			shown, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("location.hash + '\\n' + document.body.innerText.slice(0, 3000)"))
			t.Log("the page showed:", shown)
		}
		closeTab()
		b.mutex.Lock()
		defer b.mutex.Unlock()
		assert.Empty(t, b.problems)
	})
	require.NoError(t, chromedp.Do(ctx)) // the tab lives as long as the context of its first call
	b.do(chromedp.EmulateViewport(wide, high))
	b.prefer("light")
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	require.NoError(t, err)
	require.NoError(t, chromedp.Listen(ctx, b.note))
	return b
}

func (b *tab) note(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	problem := ""
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if b.requests = append(b.requests, e.Request.URL); !b.site.isOwn(e.Request.URL) {
			problem = "request to " + e.Request.URL
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			problem = e.Entry.Text + " " + e.Entry.URL
		}
	case *script.EventExceptionThrown:
		problem = harness.JSON(b.t, e.ExceptionDetails)
	case *script.EventConsoleAPICalled:
		problem = "a call of console." + string(e.Type)
	}
	if problem != "" && !slices.ContainsFunc(b.expected, func(part string) bool { return strings.Contains(problem, part) }) {
		b.problems = append(b.problems, problem)
	}
}

// expect allows the errors that hold any of these texts.
func (b *tab) expect(parts ...string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.expected = append(b.expected, parts...)
}

func (b *tab) requested(part string) []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(b.requests), func(address string) bool { return !strings.Contains(address, part) })
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, harness.Patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, actions...))
}

func evaluate[T any](b *tab, format string, args ...any) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, harness.Patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return value
}

// until waits for a JavaScript condition.
func (b *tab) until(format string, args ...any) {
	b.t.Helper()
	condition, ticks := fmt.Sprintf(format, args...), time.Tick(50*time.Millisecond)
	harness.Until(b.t, condition, func() bool {
		<-ticks
		b.mutex.Lock()
		problems := slices.Clone(b.problems)
		b.mutex.Unlock()
		require.Empty(b.t, problems)
		return evaluate[bool](b, "Boolean(%s)", condition)
	})
}

// finding is the JavaScript for the first element that matches a selector and holds a text.
func finding(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q))", selector, text)
}

func (b *tab) see(selector, text string) { b.t.Helper(); b.until("%s", finding(selector, text)) }

func (b *tab) focusIs(selector, text string) {
	b.t.Helper()
	b.until("document.activeElement === %s", finding(selector, text))
}

func (b *tab) count(selector string) int {
	return evaluate[int](b, "document.querySelectorAll(%q).length", selector)
}

func (b *tab) keys(keys string) { b.t.Helper(); b.do(chromedp.KeyEvent(keys)) }

// shortcut presses a key as a keyboard does. chromedp would type its character even if the page has prevented that.
func (b *tab) shortcut(key string) {
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key, Text: key})
	require.NoError(b.t, err)
}

func (b *tab) focus(selector, text string) {
	b.t.Helper()
	b.until("((e) => e && e.ariaDisabled !== 'true' && (e.focus(), e.select?.(), true))(%s)", finding(selector, text))
}

// press works a link or a button by keyboard, as all tests do.
func (b *tab) press(selector, text string) { b.t.Helper(); b.focus(selector, text); b.keys(kb.Enter) }

func (b *tab) fill(selector, text string) { b.t.Helper(); b.focus(selector, ""); b.keys(text) }

func (b *tab) visit(page string) { evaluate[string](b, "location.hash = %q", "#/"+page) }

// refresh saves the wait for the console's timer.
func (b *tab) refresh() { evaluate[bool](b, "document.dispatchEvent(new Event('visibilitychange'))") }

// await is see, for what only a refresh brings.
func (b *tab) await(selector, text string) {
	b.t.Helper()
	ticks := time.Tick(250 * time.Millisecond)
	harness.Until(b.t, "a refresh brings "+finding(selector, text), func() bool {
		b.refresh()
		<-ticks
		return evaluate[bool](b, "Boolean(%s)", finding(selector, text))
	})
}

func (b *tab) load() { b.do(chromedp.Navigate(b.site.origin + prefix + "/console")) }

func (b *tab) signIn(role string) {
	b.t.Helper()
	b.load()
	b.focus("#token", "")
	evaluate[string](b, "document.activeElement.value = %q", b.site.tokens[role])
	b.keys(kb.Enter)
	b.see(".caller small", role)
}

func (b *tab) prefer(theme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: theme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
	require.NoError(b.t, err)
}

// review checks that the page fits a narrow window. If $LOOPWRIGHT_SCREENSHOTS names a folder, pictures go there.
func (b *tab) review(name string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(narrow, high))
	assert.LessOrEqual(b.t, evaluate[int](b, "document.documentElement.scrollWidth"), narrow, "width of %s", name)
	b.photograph(name+"-narrow", "light")
	b.do(chromedp.EmulateViewport(wide, high))
	b.photograph(name+"-dark", "dark")
	b.photograph(name+"-light", "light")
}

func (b *tab) photograph(name, theme string) {
	folder := os.Getenv("LOOPWRIGHT_SCREENSHOTS")
	if folder == "" {
		return
	}
	b.prefer(theme)
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	require.NoError(b.t, err)
	require.NoError(b.t, os.MkdirAll(folder, 0o700))
	require.NoError(b.t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o600))
}
