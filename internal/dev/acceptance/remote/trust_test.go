package remote

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/gdriver/gdriver/internal/dev/acceptance/caching/rig"
	"github.com/gdriver/gdriver/internal/dev/acceptance/servers"
)

const secret = "made-up-for-this-test"

// guarded starts both servers behind TLS. They want a client certificate and a token.
func guarded(t *testing.T) (keys string, shared *servers.Server, engine *servers.Proxy) {
	keys = servers.Authority(t)
	shared = servers.Nginx(t, "ssl", fmt.Sprintf(`ssl_certificate %[1]s/server.crt; ssl_certificate_key %[1]s/server.key;
		ssl_client_certificate %[1]s/authority.crt; ssl_verify_client on; if ($http_authorization != "Bearer %[2]s") { return 401; }`, keys, secret))
	pair, err := tls.LoadX509KeyPair(keys+"/server.crt", keys+"/server.key")
	if err != nil {
		t.Fatal(err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	authority, _ := os.ReadFile(keys + "/authority.crt")
	config.ClientCAs.AppendCertsFromPEM(authority)
	engine = servers.NewProxy(t, servers.Engine(t), servers.Fault{Before: func(ctx context.Context, _ string) error {
		if given := metadata.ValueFromIncomingContext(ctx, "authorization"); !slices.Contains(given, "Bearer "+secret) {
			return status.Error(codes.Unauthenticated, fmt.Sprint("not ", given))
		}
		return nil
	}}, grpc.Creds(credentials.NewTLS(config)))
	return keys, shared, engine
}

func TestCertificatesAndCredentials(t *testing.T) {
	keys, shared, engine := guarded(t)
	sources := fresh()
	sources["headers"] = "\ufeff# for the engine\r\nAuthorization: Bearer " + secret + "\r\n"
	sources["broken"] = secret + "\n"
	r := rig.New(t, sources)
	r.Set(patient, "GDRIVER_SHARED_CACHE=https://"+shared.Address, "GDRIVER_REMOTE=grpcs://"+engine.Address)
	for i, step := range []struct {
		settings []string
		causes   []string
	}{
		{nil, []string{"unknown authority", "unknown authority"}},
		{[]string{"GDRIVER_TLS_AUTHORITY=a.cc"}, []string{"a.cc holds no certificate", "a.cc holds no certificate"}},
		{[]string{"GDRIVER_TLS_AUTHORITY=" + keys + "/authority.crt"}, []string{"answered with 400", "Unavailable"}},
		{[]string{"GDRIVER_TLS_CERTIFICATE=" + keys + "/client.crt", "GDRIVER_TLS_KEY=" + keys + "/client.key"}, []string{"answered with 401", "Unauthenticated"}},
		{[]string{"GDRIVER_SHARED_CACHE_HEADER_FILE=broken", "GDRIVER_REMOTE_HEADER=Authorization: Bearer no-" + secret}, []string{"line 1 of broken is no header", "not [Bearer ***]"}},
		{[]string{"GDRIVER_SHARED_CACHE_HEADER_FILE=", "GDRIVER_SHARED_CACHE_HEADER=Authorization: Bearer " + secret, "GDRIVER_REMOTE_HEADER=", "GDRIVER_REMOTE_HEADER_FILE=headers"}, nil},
	} {
		r.Move()
		r.Set(step.settings...)
		r.Want(plain, rig.Tally{"warnings": len(step.causes), "fallbacks": min(1, len(step.causes))})
		for n, warning := range r.Warnings[:min(len(r.Warnings), len(step.causes))] {
			if !strings.Contains(warning, step.causes[n]) || strings.Contains(warning, secret) {
				t.Errorf("step %d: want %q and no secret in %s", i, step.causes[n], warning)
			}
		}
	}
	shown := r.Run("clang++ -v -O1 -c a.cc; gdriver doctor -- clang++ -c a.cc; gdriver snapshot; gdriver cache --json; gdriver explain --run --format html clang++ -O2 -c a.cc;" +
		"gdriver plan --format json clang++ -c a.cc; gdriver test --new new.txtar clang++ -c a.cc; cat new.txtar; find $GDRIVER_CACHE " + shared.Dir + "/files -type f | xargs cat")
	if strings.Contains(shown, secret) {
		t.Error("the credential is shown or stored")
	}
	r.Move()
	r.Want(plain, rig.Tally{"shared hits": 1})
}

func TestAnAddressKeepsItsPasswordToItself(t *testing.T) {
	// The header is that of user:made-up-for-this-test.
	server := servers.Nginx(t, "", `if ($http_authorization != "Basic dXNlcjptYWRlLXVwLWZvci10aGlzLXRlc3Q=") { return 401; }`)
	r := withShared(t, "user:"+secret+"@"+server.Address, fresh())
	r.Want(plain, nil)
	for _, address := range []string{"http://other:" + secret + "@" + server.Address, "ftp://user:" + secret + "@" + server.Address, "http://user:" + secret + "%@" + server.Address} {
		r.Move()
		if _, out := r.Try("GDRIVER_SHARED_CACHE=" + address + " clang++ -c a.cc"); out == "" || strings.Contains(out, secret) {
			t.Errorf("want a message without the password, got %q", out)
		}
	}
}

func TestTheDoctorTriesEachServer(t *testing.T) {
	const doctor = "gdriver doctor -- clang++ -c a.cc"
	shared, engine := servers.Nginx(t, "", ""), servers.NewProxy(t, servers.Engine(t), servers.Fault{})
	r := withShared(t, shared.Address, fresh())
	r.Set("GDRIVER_REMOTE=grpc://" + engine.Address)
	for n := 1; n <= 2; n++ {
		r.Expect(strings.Join(strings.Fields(r.Run(doctor)), " "), "it kept a job's result, and gave it back", "it ran a compile, with the same result as here", "Healthy")
		if engine.Calls("Execute") != n {
			t.Errorf("%d checks ran %d jobs", n, engine.Calls("Execute"))
		}
	}
	calls := engine.Calls("")
	if r.Run("gdriver doctor --machine sample -- clang++ -c a.cc"); engine.Calls("") != calls {
		t.Error("the doctor of a snapshot asked this machine's server")
	}
	forgetful, full := servers.Nginx(t, "", "if ($request_method = PUT) { return 201; }"), servers.NewProxy(t, servers.Engine(t), refusing("Write", codes.ResourceExhausted))
	r.Set("GDRIVER_SHARED_CACHE=http://"+forgetful.Address, "GDRIVER_REMOTE=grpc://"+full.Address)
	r.Run("clang++ -c a.cc") // which leaves the engine alone
	status, out := r.Try(doctor)
	r.Expect(strings.Join(strings.Fields(out), " "), "[shared-cache]", "it took a result, and did not give it back", "[remote-execution]", "ResourceExhausted")
	if status != 1 {
		t.Errorf("status %d", status)
	}
}
