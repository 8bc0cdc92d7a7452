// Package protocol is what gdriver and gdriver-remote say to each other, over the second's
// standard streams. Requests may overlap, and each gets one reply. It is no stored format:
// the two programs must be of one version.
package protocol

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/gdriver/gdriver/internal/base/wire"
)

// Version is gdriver-remote's one argument.
const Version = "--protocol=1"

// Digest is a SHA-256.
type Digest = [sha256.Size]byte

// MaxSize bounds a blob, and the outputs of an action together.
const MaxSize = 1 << 30

// Op is what a request asks for.
type Op uint8

// The first four are for the shared cache. Cancel has the ID of an earlier request, and no reply.
const (
	GetBlob Op = iota
	PutBlob
	GetRecord
	PutRecord
	Execute
	Cancel
)

// Request has the fields that its Op needs.
type Request struct {
	ID     int64
	Op     Op
	Key    Digest
	Data   string
	Action Action
}

// Action is a program to run in a folder of its own, to which all names are relative.
type Action struct {
	// Dir is "", or the path of that folder within an otherwise empty tree.
	Dir       string
	Argv, Env []string
	Inputs    []Input
	Outputs   []string
}

// Input is a file of an action. Its content is at Path on this machine, or else in Data.
type Input struct {
	Name         string
	Digest       Digest
	Size         int64
	IsExecutable bool
	Path, Data   string
}

// Status is how a request ended.
type Status uint8

// The statuses.
const (
	Done    Status = iota
	Absent         // the shared cache does not have it
	Damaged        // the server has it, with another digest
	Changed        // an input is no longer what the action says
	Failed
)

// Reply has the fields that its request's Op gives.
type Reply struct {
	ID     int64
	Status Status
	// Data is a blob or a record, or for another status than Done the cause.
	Data   string
	Result Result
}

// Result is what an action gave. Its outputs are there only if it succeeded.
type Result struct {
	ExitCode       int64
	Stdout, Stderr string
	Outputs        []Output
	WasCached      bool
	Took           time.Duration
}

// Output is one of an action's, in their order.
type Output struct {
	Data         string
	IsExecutable bool
}

// Encode returns the request as a message.
func (r *Request) Encode() []byte {
	var w wire.Writer
	w.Number(r.ID)
	w.Number(int64(r.Op))
	w.Digest(r.Key)
	w.String(r.Data)
	w.String(r.Action.Dir)
	wire.WriteList(&w, r.Action.Argv, (*wire.Writer).String)
	wire.WriteList(&w, r.Action.Env, (*wire.Writer).String)
	wire.WriteList(&w, r.Action.Inputs, func(w *wire.Writer, in Input) {
		w.String(in.Name)
		w.Digest(in.Digest)
		w.Number(in.Size)
		w.Bool(in.IsExecutable)
		w.String(in.Path)
		w.String(in.Data)
	})
	wire.WriteList(&w, r.Action.Outputs, (*wire.Writer).String)
	return w
}

// DecodeRequest reads a message.
func DecodeRequest(message []byte) (Request, error) {
	r := wire.NewReader(message)
	request := Request{r.Number(), Op(r.Number()), r.Digest(), r.String(), Action{
		r.String(),
		wire.ReadList(r, (*wire.Reader).String),
		wire.ReadList(r, (*wire.Reader).String),
		wire.ReadList(r, func(r *wire.Reader) Input {
			return Input{r.String(), r.Digest(), r.Number(), r.Bool(), r.String(), r.String()}
		}),
		wire.ReadList(r, (*wire.Reader).String),
	}}
	return request, r.End()
}

// Encode returns the reply as a message.
func (r *Reply) Encode() []byte {
	var w wire.Writer
	w.Number(r.ID)
	w.Number(int64(r.Status))
	w.String(r.Data)
	w.Number(r.Result.ExitCode)
	w.String(r.Result.Stdout)
	w.String(r.Result.Stderr)
	wire.WriteList(&w, r.Result.Outputs, func(w *wire.Writer, o Output) {
		w.String(o.Data)
		w.Bool(o.IsExecutable)
	})
	w.Bool(r.Result.WasCached)
	w.Number(int64(r.Result.Took))
	return w
}

// DecodeReply reads a message.
func DecodeReply(message []byte) (Reply, error) {
	r := wire.NewReader(message)
	reply := Reply{r.Number(), Status(r.Number()), r.String(), Result{
		r.Number(), r.String(), r.String(),
		wire.ReadList(r, func(r *wire.Reader) Output { return Output{r.String(), r.Bool()} }),
		r.Bool(), time.Duration(r.Number()),
	}}
	return reply, r.End()
}

// Sender writes whole messages, from any goroutine.
type Sender struct {
	To    io.Writer
	mutex sync.Mutex
}

// Send writes a message with its length in front.
func (s *Sender) Send(message []byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, err := s.To.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(message))), message...))
	return err
}

// Receive reads what Send wrote.
func Receive(from io.Reader) ([]byte, error) {
	var size [4]byte
	if _, err := io.ReadFull(from, size[:]); err != nil {
		return nil, err
	}
	want := int64(binary.LittleEndian.Uint32(size[:]))
	message, err := io.ReadAll(io.LimitReader(from, want))
	if err == nil && int64(len(message)) < want {
		err = errors.New("a message is cut short")
	}
	return message, err
}
