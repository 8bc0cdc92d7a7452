// Package dial has what both kinds of server need: TLS, credentials, and a bound on waiting.
package dial

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/gdriver/gdriver/internal/base/textfile"
	"github.com/gdriver/gdriver/internal/base/variable"
)

// Server is how to reach one.
type Server struct {
	// URL has no credentials.
	URL     *url.URL
	TLS     *tls.Config
	Headers []Header
	// Timeout bounds a silence.
	Timeout time.Duration
}

// Header is sent with every request. Its value is secret.
type Header struct{ Name, Value string }

// New reads a server's settings. header and headerFile are its own two variables.
func New(getenv variable.Getenv, address variable.Address, header, headerFile variable.Variable[string]) (*Server, error) {
	location, err := url.Parse(string(address))
	if err != nil {
		return nil, errors.New("its address is no URL")
	}
	s := &Server{URL: location, Timeout: variable.RemoteTimeout.Get(getenv)}
	if user := location.User; user != nil {
		password, _ := user.Password()
		s.Headers = []Header{{"authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))}}
		location.User = nil
	}
	if err := s.addHeaders(header.Name(), header.Get(getenv)); err != nil {
		return nil, err
	}
	if path := headerFile.Get(getenv); path != "" {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", headerFile.Name(), err)
		} else if err := s.addHeaders(path, textfile.Decode(data)); err != nil {
			return nil, err
		}
	}
	s.TLS, err = tlsConfig(getenv)
	return s, err
}

// addHeaders reads lines of "Name: value". Its errors quote none.
func (s *Server) addHeaders(source, text string) error {
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, value, found := strings.Cut(line, ":")
		name, value = strings.ToLower(name), strings.TrimSpace(value)
		isOdd := func(r rune) bool { return r < ' ' || r > '~' }
		if !found || name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" || strings.ContainsFunc(value, isOdd) {
			return fmt.Errorf("line %d of %s is no header of the form \"Name: value\"", i+1, source)
		}
		s.Headers = append(s.Headers, Header{name, value})
	}
	return nil
}

func tlsConfig(getenv variable.Getenv) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if path := variable.TLSAuthority.Get(getenv); path != "" {
		data, err := readPEM(variable.TLSAuthority.Name(), path)
		if err != nil {
			return nil, err
		}
		// The other server may have a public authority.
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(data) {
			return nil, fmt.Errorf("%s: %s holds no certificate in PEM form", variable.TLSAuthority.Name(), path)
		}
	}
	if path := variable.TLSCertificate.Get(getenv); path != "" {
		certificate, err := readPEM(variable.TLSCertificate.Name(), path)
		key := certificate
		if keyPath := variable.TLSKey.Get(getenv); keyPath != "" && err == nil {
			key, err = readPEM(variable.TLSKey.Name(), keyPath)
		}
		if err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(certificate, key)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", variable.TLSCertificate.Name(), path, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func readPEM(name, path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return []byte(textfile.Decode(data)), nil
}

// Describe returns an error's text, cut short, without any credential that a server has echoed in it.
func (s *Server) Describe(err error) string {
	const longest = 300
	text := err.Error()
	for _, h := range s.Headers {
		words := strings.Fields(h.Value)
		if len(words) > 0 {
			text = strings.ReplaceAll(text, words[len(words)-1], "***")
		}
	}
	if len(text) > longest {
		return text[:longest] + "..."
	}
	return text
}

// Patience returns a context that ends once the timeout has passed since renew was last called.
// Its cause then says so.
func (s *Server) Patience(ctx context.Context) (_ context.Context, renew, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(s.Timeout, func() { cancel(s.ErrSilent()) })
	return ctx, func() { timer.Reset(s.Timeout) }, func() { timer.Stop(); cancel(nil) }
}

// ErrSilent is the cause of a wait that is given up.
func (s *Server) ErrSilent() error { return fmt.Errorf("no answer within %v", s.Timeout) }

// Stride is the least that a transfer must move within the timeout.
const Stride = 64 << 10

// ErrDamaged means that data does not have the digest that it should.
var ErrDamaged = errors.New("it sent damaged data")
