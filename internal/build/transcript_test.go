package build

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gdriver/gdriver/jobs"
)

func transcriptOf(t *testing.T, script string, stdout, stderr io.Writer) (string, error) {
	t.Helper()
	transcript := &Transcript{}
	command := jobs.Command{Job: &jobs.Job{}, Argv: []string{"/bin/sh", "-c", script}, Stdio: jobs.Stdio{Stdout: stdout, Stderr: stderr}}
	err := overheard{transcript, jobs.Processes{}}.Run(t.Context(), command)
	return transcript.String(), err
}

func pipe(t *testing.T) (reader, writer *os.File) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	return reader, writer
}

func TestTranscriptKeepsOnlyFailures(t *testing.T) {
	var shown bytes.Buffer
	if kept, err := transcriptOf(t, "echo warning >&2", io.Discard, &shown); err != nil || kept != "" || shown.String() != "warning\n" {
		t.Errorf("kept %q, showed %q: %v", kept, &shown, err)
	}
	if kept, err := transcriptOf(t, "echo fault >&2; exit 3", io.Discard, &shown); err == nil || !strings.HasPrefix(kept, "fault\n") {
		t.Errorf("kept %q: %v", kept, err)
	}
}

func TestTranscriptLosesNothingToASlowReader(t *testing.T) {
	reader, writer := pipe(t)
	shown := make(chan []byte)
	go func() {
		time.Sleep(3 * lingering)
		text, _ := io.ReadAll(reader)
		shown <- text
	}()
	kept, _ := transcriptOf(t, "echo one; echo two >&2; echo three; seq 300000 >&2; exit 1", writer, writer)
	_ = writer.Close()
	if text := string(<-shown); !strings.HasPrefix(text, "one\ntwo\nthree\n1\n") || strings.Count(text, "\n") != 300003 {
		t.Errorf("%d bytes were shown, starting %.20q", len(text), text)
	}
	if len(kept) > 1<<20 || !strings.HasPrefix(kept, "one\n") || !strings.Contains(kept, "\n300000\n") {
		t.Errorf("%d bytes were kept, starting %.20q", len(kept), kept)
	}
}

func TestTranscriptPassesOnAClosedPipe(t *testing.T) {
	reader, writer := pipe(t)
	_ = reader.Close()
	_, err := transcriptOf(t, "echo warning >&2", io.Discard, writer)
	if exit := (*jobs.ExitError)(nil); !errors.As(err, &exit) || exit.Signal != sigpipe {
		t.Errorf("got %v", err)
	}
}
