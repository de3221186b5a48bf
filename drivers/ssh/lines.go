package ssh

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"unicode/utf8"
)

// maxLine is in bytes. The rest of a longer line is dropped.
const maxLine = 8 << 10

// line is a line of stdout (stream 0) or stderr (1), or else the session's end.
type line struct {
	stream int
	text   string
	last   bool
	// ending is what the session's Wait returned.
	ending error
}

// listen sends a session's lines and then its end, unless ctx ends first.
func listen(ctx context.Context, ch channel) <-chan line {
	lines := make(chan line, 64)
	send := func(l line) {
		select {
		case lines <- l:
		case <-ctx.Done():
		}
	}
	go func() {
		var readers sync.WaitGroup
		for stream, reader := range []io.Reader{ch.stdout, ch.stderr} {
			readers.Go(func() { readLines(reader, func(text string) { send(line{stream: stream, text: text}) }) })
		}
		readers.Wait()
		send(line{last: true, ending: ch.Wait()})
	}()
	return lines
}

// readLines yields valid UTF-8 without NUL bytes, which a database would refuse.
func readLines(stream io.Reader, yield func(string)) {
	reader := bufio.NewReaderSize(stream, maxLine)
	for {
		raw, err := reader.ReadSlice('\n')
		if len(raw) == 0 {
			return
		}
		text := string(bytes.TrimRight(raw, "\r\n"))
		if errors.Is(err, bufio.ErrBufferFull) {
			cut := len(raw) - 1
			for cut > len(raw)-utf8.UTFMax && !utf8.RuneStart(raw[cut]) {
				cut--
			}
			text = string(raw[:cut]) + "…"
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = reader.ReadSlice('\n')
		}
		yield(strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "\ufffd"))
	}
}
