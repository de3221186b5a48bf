package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
)

// call is one run of the program as a script.
type call struct {
	Arguments []string `json:"arguments"`
	Input     string   `json:"input"`
	Refused   bool     `json:"refused"`
}

// runScript hands its arguments and input to the replica's server, and prints the answer.
func runScript(arguments []string) error {
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	body, err := json.Marshal(call{Arguments: arguments, Input: string(input)})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, "http://"+address()+"/calls", bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s", answer)
	}
	_, err = os.Stdout.Write(answer)
	return err
}

// journal holds the calls of one replica.
type journal struct {
	mutex    sync.Mutex
	calls    []call
	refusing bool
}

func (j *journal) record(w http.ResponseWriter, r *http.Request) {
	var c call
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	c.Refused = j.refusing || strings.Contains(strings.Join(c.Arguments, " ")+" "+c.Input, "refuse")
	j.calls = append(j.calls, c)
	if c.Refused {
		http.Error(w, fmt.Sprintf("refused call %d", len(j.calls)), http.StatusConflict)
		return
	}
	fmt.Fprintf(w, "accepted call %d\n", len(j.calls))
}

func (j *journal) show(w http.ResponseWriter, _ *http.Request) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	reply(w, append([]call{}, j.calls...))
}

func (j *journal) setRefusing(_ http.ResponseWriter, r *http.Request) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.refusing = r.Method == http.MethodPut
}
