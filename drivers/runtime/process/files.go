package process

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
)

// readJSON returns the zero value for a file that is absent, or that a power cut tore.
func readJSON[T any](file string) (value T, err error) {
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return value, err
	}
	if !json.Valid(data) {
		return value, nil
	}
	err = json.Unmarshal(data, &value)
	return value, err
}

// writeJSON replaces a file in one step. It needs the lock on the component's folder.
func writeJSON(file string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.WriteFile(file+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}
