package preview_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/preview"
)

// serverThatSays passes on the body of each request.
func serverThatSays(t *testing.T, status int, reply string) (preview.Server, <-chan []byte) {
	bodies := make(chan []byte, 1)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(listener.Close)
	client, err := apiclient.Connect(listener.URL)
	require.NoError(t, err)
	return preview.Server{Client: client}, bodies
}

func TestAServerIsSentOnlyTheFilesThatAreRead(t *testing.T) {
	server, bodies := serverThatSays(t, http.StatusOK, `{"valid": true}`)
	_, err := server.Validate(t.Context(), preview.Request{Inputs: &blueprint.Inputs{}, Source: blueprint.Source{File: "folder", Folder: fstest.MapFS{
		"main.yaml":      {Data: []byte("tosca_definitions_version: tosca_simple_yaml_1_3\nimports: [in-the-catalogue, lib/types.yaml]\n")},
		"lib/types.yaml": {Data: []byte(muxTypes)},
		"lib/site.key":   {Data: []byte("private")},
	}}})
	require.NoError(t, err)
	var sent struct {
		Blueprint []byte
		Inputs    json.RawMessage
	}
	require.NoError(t, json.Unmarshal(<-bodies, &sent))
	assert.JSONEq(t, "{}", string(sent.Inputs))
	archive, err := zip.NewReader(bytes.NewReader(sent.Blueprint), int64(len(sent.Blueprint)))
	require.NoError(t, err)
	var names []string
	for _, file := range archive.File {
		names = append(names, file.Name)
	}
	assert.Equal(t, []string{"lib/types.yaml", "main.yaml"}, names)
}

func TestOnlyAVerdictCountsAsAServersAnswer(t *testing.T) {
	for _, test := range []struct {
		status      int
		reply, want string
	}{
		{http.StatusOK, "<html>", "is not Loopwright's API"},
		{http.StatusOK, "{}", "is not Loopwright's API"},
		{http.StatusBadGateway, `{"message": "Inventory is down"}`, "Inventory is down"},
		{http.StatusNotFound, "no such page", "answered 404 Not Found: no such page"},
	} {
		server, _ := serverThatSays(t, test.status, test.reply)
		_, err := server.Plan(t.Context(), request(t, header, ""))
		assert.ErrorContains(t, err, test.want)
	}
	_, err := apiclient.Connect("127.0.0.1:8080")
	assert.ErrorContains(t, err, "must be given as a URL")
}
