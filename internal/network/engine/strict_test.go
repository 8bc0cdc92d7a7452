package engine

import (
	"context"
	"errors"
	"io"
	"net"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"github.com/bazelbuild/remote-apis/build/bazel/semver"
	"google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
)

// strict is a server that fails the test for what the specification forbids, and justbuild lets
// pass. Each output of an action is its name, then the files that the arguments name.
type strict struct {
	repb.UnimplementedContentAddressableStorageServer
	repb.UnimplementedActionCacheServer
	bytestream.UnimplementedByteStreamServer

	instance   string
	batchLimit int64
	change     func(*repb.ServerCapabilities)
	// breaks counts the streams of operations that end early.
	breaks         int
	losesOperation bool
	// faults counts the executions that fail after their operation has been named.
	faults int

	t                   *testing.T
	mutex               sync.Mutex
	blobs               map[string][]byte
	results             map[string]*repb.ActionResult
	uploads, executions int
}

func (s *strict) listen(t *testing.T) (address string) {
	if s.t = t; s.blobs == nil {
		s.blobs, s.results = map[string][]byte{}, map[string]*repb.ActionResult{}
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.require(request.(interface{ GetInstanceName() string }).GetInstanceName() == s.instance, "the instance's name")
		return handle(ctx, request)
	}), grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		return handle(server, stream)
	}))
	repb.RegisterCapabilitiesServer(server, s)
	repb.RegisterContentAddressableStorageServer(server, s)
	repb.RegisterActionCacheServer(server, s)
	repb.RegisterExecutionServer(server, s)
	bytestream.RegisterByteStreamServer(server, s)
	go server.Serve(listener) //nolint:errcheck // until it is stopped
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func (s *strict) require(holds bool, what string) {
	if !holds {
		s.t.Errorf("the client is wrong about %s", what)
	}
}

func (s *strict) put(data []byte) *repb.Digest {
	digest := digestOf(data)
	s.blobs[digest.GetHash()] = data
	return digest
}

func (s *strict) GetCapabilities(context.Context, *repb.GetCapabilitiesRequest) (*repb.ServerCapabilities, error) {
	c := &repb.ServerCapabilities{
		CacheCapabilities:     &repb.CacheCapabilities{MaxBatchTotalSizeBytes: s.batchLimit},
		ExecutionCapabilities: &repb.ExecutionCapabilities{ExecEnabled: true, DigestFunction: repb.DigestFunction_SHA256},
		LowApiVersion:         &semver.SemVer{Major: 2},
	}
	if s.change != nil {
		s.change(c)
	}
	return c, nil
}

func (s *strict) FindMissingBlobs(_ context.Context, r *repb.FindMissingBlobsRequest) (*repb.FindMissingBlobsResponse, error) {
	has := func(d *repb.Digest) bool { return s.blobs[d.GetHash()] != nil }
	return &repb.FindMissingBlobsResponse{MissingBlobDigests: slices.DeleteFunc(r.GetBlobDigests(), has)}, nil
}

func (s *strict) BatchUpdateBlobs(_ context.Context, r *repb.BatchUpdateBlobsRequest) (*repb.BatchUpdateBlobsResponse, error) {
	s.require(s.batchLimit == 0 || int64(proto.Size(r)) <= s.batchLimit, "the limit of a batch")
	for _, each := range r.GetRequests() {
		s.require(s.blobs[each.GetDigest().GetHash()] == nil && proto.Equal(s.put(each.GetData()), each.GetDigest()), "a blob")
		s.uploads++
	}
	return &repb.BatchUpdateBlobsResponse{}, nil
}

func (s *strict) BatchReadBlobs(_ context.Context, r *repb.BatchReadBlobsRequest) (*repb.BatchReadBlobsResponse, error) {
	reply := &repb.BatchReadBlobsResponse{}
	for _, digest := range r.GetDigests() {
		each := &repb.BatchReadBlobsResponse_Response{Digest: digest, Data: s.blobs[digest.GetHash()]}
		if reply.Responses = append(reply.Responses, each); each.Data == nil {
			each.Status = status.New(codes.NotFound, "gone").Proto()
		}
	}
	s.require(s.batchLimit == 0 || int64(proto.Size(reply)) <= s.batchLimit, "the limit of a batch")
	return reply, nil
}

// hashIn reads a resource's name. between is the pattern after the instance's name.
func (s *strict) hashIn(resource, between string) string {
	parts := regexp.MustCompile("^" + path.Join(s.instance, between, "blobs") + `/([0-9a-f]{64})/\d+$`).FindStringSubmatch(resource)
	s.require(parts != nil, "the name "+resource)
	return append(parts, "", "")[1]
}

func (s *strict) Write(stream bytestream.ByteStream_WriteServer) error {
	var data []byte
	for {
		r, err := stream.Recv()
		if err != nil {
			s.require(!errors.Is(err, io.EOF), "finish_write")
			return err
		}
		s.require(r.GetWriteOffset() == int64(len(data)), "an offset")
		if data = append(data, r.GetData()...); r.GetFinishWrite() {
			s.require(s.put(data).GetHash() == s.hashIn(r.GetResourceName(), "uploads/[0-9a-f-]{36}"), "a streamed blob")
			s.uploads++
			return stream.SendAndClose(&bytestream.WriteResponse{CommittedSize: int64(len(data))})
		}
	}
}

func (s *strict) Read(r *bytestream.ReadRequest, stream bytestream.ByteStream_ReadServer) (err error) {
	for chunk := range slices.Chunk(s.blobs[s.hashIn(r.GetResourceName(), "")], 10_000) {
		err = errors.Join(err, stream.Send(&bytestream.ReadResponse{Data: chunk}))
	}
	return err
}

func (s *strict) GetActionResult(_ context.Context, r *repb.GetActionResultRequest) (*repb.ActionResult, error) {
	if result := s.results[r.GetActionDigest().GetHash()]; result != nil {
		return result, nil
	}
	return nil, status.Error(codes.NotFound, "none")
}

func (s *strict) load(digest *repb.Digest, message proto.Message) bool {
	data, has := s.blobs[digest.GetHash()]
	return has && proto.Unmarshal(data, message) == nil
}

func (s *strict) requireOrder(what string, names []string) {
	s.require(slices.IsSorted(names) && len(slices.Compact(slices.Clone(names))) == len(names), "the order of "+what)
}

func namesOf[T interface{ GetName() string }](list []T) (names []string) {
	for _, item := range list {
		names = append(names, item.GetName())
	}
	return names
}

// stage reports whether the whole tree is there.
func (s *strict) stage(digest *repb.Digest, at string, files map[string][]byte) bool {
	var folder repb.Directory
	isWhole := s.load(digest, &folder)
	s.requireOrder("files", namesOf(folder.GetFiles()))
	s.requireOrder("folders", namesOf(folder.GetDirectories()))
	for _, file := range folder.GetFiles() {
		data := s.blobs[file.GetDigest().GetHash()]
		files[at+file.GetName()], isWhole = data, isWhole && int64(len(data)) == file.GetDigest().GetSizeBytes()
	}
	for _, inner := range folder.GetDirectories() {
		isWhole = s.stage(inner.GetDigest(), at+inner.GetName()+"/", files) && isWhole
	}
	return isWhole
}

func (s *strict) Execute(r *repb.ExecuteRequest, stream repb.Execution_ExecuteServer) error {
	var action repb.Action
	var command repb.Command
	files, name := map[string][]byte{}, r.GetActionDigest().GetHash()
	s.require(r.GetInstanceName() == s.instance, "the instance's name")
	if s.results[name] != nil && !r.GetSkipCacheLookup() {
		return s.follow(name, stream)
	}
	if !s.load(r.GetActionDigest(), &action) || !s.load(action.GetCommandDigest(), &command) || !s.stage(action.GetInputRootDigest(), "", files) {
		return status.Error(codes.FailedPrecondition, "a blob is missing")
	}
	s.requireOrder("variables", namesOf(command.GetEnvironmentVariables()))
	s.requireOrder("outputs", command.GetOutputPaths())
	s.require(strings.Join(namesOf(action.GetPlatform().GetProperties()), " ") == "OSFamily pool", "the platform")
	result := &repb.ActionResult{StderrDigest: s.put([]byte("joined"))}
	for _, output := range command.GetOutputPaths() {
		data := []byte(output)
		for _, input := range command.GetArguments()[1:] {
			data = append(data, files[input]...)
		}
		result.OutputFiles = append(result.OutputFiles, &repb.OutputFile{Path: output, Digest: s.put(data)})
	}
	if s.executions++; s.executions <= s.faults {
		_ = stream.Send(&longrunningpb.Operation{Name: name})
		return status.Error(codes.Internal, "the worker stumbled")
	}
	s.results[name] = result
	return s.follow(name, stream)
}

func (s *strict) WaitExecution(r *repb.WaitExecutionRequest, stream repb.Execution_WaitExecutionServer) error {
	s.require(s.results[r.GetName()] != nil, "no wait for an operation that has failed")
	if s.losesOperation {
		s.breaks = 0
		clear(s.results)
		return status.Error(codes.NotFound, "restarted")
	}
	return s.follow(r.GetName(), stream)
}

func (s *strict) follow(name string, stream repb.Execution_ExecuteServer) error {
	if err := stream.Send(&longrunningpb.Operation{Name: name}); err != nil || s.breaks > 0 {
		s.breaks--
		return status.Error(codes.Unavailable, "cut")
	}
	response, _ := anypb.New(&repb.ExecuteResponse{Result: s.results[name]})
	return stream.Send(&longrunningpb.Operation{Name: name, Done: true, Result: &longrunningpb.Operation_Response{Response: response}})
}
