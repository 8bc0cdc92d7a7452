package main

import (
	"context"
	"errors"
	"sync"

	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build/remote/protocol"
	"github.com/gdriver/gdriver/internal/network/dial"
	"github.com/gdriver/gdriver/internal/network/engine"
	"github.com/gdriver/gdriver/internal/network/httpcache"
)

// servers makes each client on first use.
type servers struct {
	shared func() (*httpcache.Client, error)
	engine func() (*engine.Client, error)
}

func newServers(getenv variable.Getenv) *servers {
	return &servers{
		shared: sync.OnceValues(func() (*httpcache.Client, error) {
			server, err := dial.New(getenv, variable.SharedCache.Get(getenv), variable.SharedCacheHeader, variable.SharedCacheHeaderFile)
			if err != nil {
				return nil, err
			}
			return httpcache.New(server), nil
		}),
		engine: sync.OnceValues(func() (*engine.Client, error) {
			server, err := dial.New(getenv, variable.Remote.Get(getenv), variable.RemoteHeader, variable.RemoteHeaderFile)
			if err != nil {
				return nil, err
			}
			return engine.New(server, variable.RemotePlatform.Get(getenv).List())
		}),
	}
}

func (s *servers) answer(ctx context.Context, request protocol.Request) protocol.Reply {
	if request.Op == protocol.Execute {
		client, err := s.engine()
		if err != nil {
			return failure(err, error.Error)
		}
		result, err := client.Execute(ctx, request.Action)
		if err != nil {
			return failure(err, client.Describe)
		}
		return protocol.Reply{Result: result}
	}
	client, err := s.shared()
	if err != nil {
		return failure(err, error.Error)
	}
	var data []byte
	switch request.Op {
	case protocol.GetBlob:
		data, err = client.Blob(ctx, request.Key)
	case protocol.GetRecord:
		data, err = client.Record(ctx, request.Key)
	case protocol.PutBlob:
		err = client.PutBlob(ctx, []byte(request.Data))
	default:
		err = client.PutRecord(ctx, request.Key, []byte(request.Data))
	}
	if err != nil {
		return failure(err, client.Describe)
	}
	return protocol.Reply{Data: string(data)}
}

func failure(err error, describe func(error) string) protocol.Reply {
	switch {
	case errors.Is(err, httpcache.ErrAbsent):
		return protocol.Reply{Status: protocol.Absent}
	case errors.Is(err, dial.ErrDamaged):
		return protocol.Reply{Status: protocol.Damaged}
	case errors.Is(err, engine.ErrChanged):
		return protocol.Reply{Status: protocol.Changed}
	}
	return protocol.Reply{Status: protocol.Failed, Data: describe(err)}
}
