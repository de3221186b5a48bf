package samplemux

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLifeOfATunnel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := routes(newTable(1, "127.0.0.1:4789", time.Second))
		expect := func(status int, method, path, key, body string) *httptest.ResponseRecorder {
			t.Helper()
			request, reply := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body)), httptest.NewRecorder()
			request.Header.Set("Idempotency-Key", key)
			handler.ServeHTTP(reply, request)
			require.Equal(t, status, reply.Code, reply.Body)
			return reply
		}
		const ann, bob = `{"customer": "a"}`, `{"customer": "b"}`

		for range 2 {
			made := expect(http.StatusAccepted, http.MethodPost, "/tunnels", "first", ann)
			assert.Equal(t, "/tunnels/100", made.Header().Get("Location"))
			assert.Contains(t, made.Body.String(), "provisioning")
		}
		expect(http.StatusUnprocessableEntity, http.MethodPost, "/tunnels", "first", bob)
		expect(http.StatusConflict, http.MethodPost, "/tunnels", "second", bob)
		for _, bad := range []string{"", "{}", "[]", `{"customer": "` + strings.Repeat("x", maxBodyBytes) + `"}`} {
			expect(http.StatusBadRequest, http.MethodPost, "/tunnels", "", bad)
		}

		time.Sleep(time.Second)
		const active = `{"vni": 100, "customer": "a", "state": "active", "endpoint": "127.0.0.1:4789", "frames": 0}`
		assert.JSONEq(t, active, expect(http.StatusOK, http.MethodGet, "/tunnels/100", "", "").Body.String())
		assert.JSONEq(t, `{"capacity": 1, "tunnels": [`+active+`]}`, expect(http.StatusOK, http.MethodGet, "/tunnels", "", "").Body.String())

		expect(http.StatusNoContent, http.MethodDelete, "/tunnels/100", "", "")
		expect(http.StatusGone, http.MethodPost, "/tunnels", "first", ann)
		assert.Equal(t, "/tunnels/101", expect(http.StatusAccepted, http.MethodPost, "/tunnels", "second", bob).Header().Get("Location"))
		expect(http.StatusNotFound, http.MethodDelete, "/tunnels/100", "", "")
		expect(http.StatusNotFound, http.MethodGet, "/tunnels/none", "", "")
	})
}

func TestOnlyFramesOfAnActiveTunnelComeBack(t *testing.T) {
	socket, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	require.NoError(t, err)
	tunnels := newTable(3, socket.LocalAddr().String(), 0)
	live, _ := tunnels.create("", "live")
	deleted, _ := tunnels.create("", "deleted")
	require.True(t, tunnels.remove(deleted.VNI))
	tunnels.setUp = time.Hour
	unready, _ := tunnels.create("", "unready")
	ended := make(chan error)
	go func() { ended <- loopBack(socket, tunnels) }()

	sender, err := new(net.Dialer).DialContext(t.Context(), "udp", live.Endpoint)
	require.NoError(t, err)
	defer sender.Close()
	for _, frame := range [][]byte{Frame(deleted.VNI, nil), Frame(unready.VNI, nil), {hasVNI}, Frame(live.VNI, []byte("hi"))} {
		_, err = sender.Write(frame)
		require.NoError(t, err)
	}
	require.NoError(t, sender.SetReadDeadline(time.Now().Add(time.Minute)))
	echo := make([]byte, 100)
	size, err := sender.Read(echo)
	require.NoError(t, err)
	assert.Equal(t, []byte{8, 0, 0, 0, 0, 0, 100, 0, 'h', 'i'}, echo[:size])
	assert.Equal(t, 1, tunnels.list()[0].Frames)

	require.NoError(t, socket.Close())
	assert.NoError(t, <-ended)
}

func TestRunNeedsACapacity(t *testing.T) {
	assert.ErrorContains(t, Run(t.Context(), func(string) string { return "" }, io.Discard), "set CAPACITY")
}
