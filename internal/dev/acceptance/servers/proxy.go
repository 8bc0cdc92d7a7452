package servers

import (
	"context"
	"errors"
	"io"
	"path"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// Fault is what a Proxy does otherwise than its engine. method is a bare name, such as "Execute".
type Fault struct {
	// Before may hold a call back, or fail it.
	Before func(ctx context.Context, method string) error
	// Reply may change a message on its way back, or break the stream in its place.
	Reply func(method string, message []byte) ([]byte, error)
}

// Proxy stands in front of an engine.
type Proxy struct {
	Address string
	// Uploaded counts the bytes of the calls that carry blobs.
	Uploaded atomic.Int64

	engine *grpc.ClientConn
	fault  Fault
	mutex  sync.Mutex
	calls  map[string]int
}

// NewProxy passes on every call, whatever its service.
func NewProxy(t testing.TB, engine *Server, fault Fault, options ...grpc.ServerOption) *Proxy {
	t.Helper()
	listener := Listen(t)
	conn, err := grpc.NewClient(engine.Address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(t, err)
	p := &Proxy{Address: listener.Addr().String(), engine: conn, fault: fault, calls: map[string]int{}}
	server := grpc.NewServer(append(options, grpc.UnknownServiceHandler(p.pass))...)
	go server.Serve(listener) //nolint:errcheck // until it is stopped
	t.Cleanup(func() { server.Stop(); _ = conn.Close() })
	return p
}

// Calls counts those of a method so far, or with "" all.
func (p *Proxy) Calls(method string) int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.calls[method]
}

// pass reads each message as an Empty, which keeps the fields that it does not know.
func (p *Proxy) pass(_ any, client grpc.ServerStream) error {
	name, _ := grpc.MethodFromServerStream(client)
	method := path.Base(name)
	p.mutex.Lock()
	p.calls[method]++
	p.calls[""]++
	p.mutex.Unlock()
	if p.fault.Before != nil {
		if err := p.fault.Before(client.Context(), method); err != nil {
			return err
		}
	}
	engine, err := p.engine.NewStream(client.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, name)
	if err != nil {
		return err
	}
	go func() {
		for message := new(emptypb.Empty); client.RecvMsg(message) == nil && engine.SendMsg(message) == nil; message = new(emptypb.Empty) {
			if method == "Write" || method == "BatchUpdateBlobs" {
				p.Uploaded.Add(int64(proto.Size(message)))
			}
		}
		_ = engine.CloseSend()
	}()
	for err == nil {
		message := new(emptypb.Empty)
		if err = engine.RecvMsg(message); err == nil && p.fault.Reply != nil {
			var changed []byte
			changed, err = p.fault.Reply(method, message.ProtoReflect().GetUnknown())
			message.ProtoReflect().SetUnknown(changed)
		}
		if err == nil {
			err = client.SendMsg(message)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
