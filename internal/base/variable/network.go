package variable

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// The variables of the shared cache and of remote execution.
var (
	SharedCache           = address("GDRIVER_SHARED_CACHE", "the address of a cache that machines share: http(s)://HOST[:PORT][/PATH]", "http")
	SharedCacheReadOnly   = toggle("GDRIVER_SHARED_CACHE_READ_ONLY", "1: write nothing to the shared cache", false)
	SharedCacheHeader     = text("GDRIVER_SHARED_CACHE_HEADER", `a credential for the shared cache, as "Name: value"`)
	SharedCacheHeaderFile = text("GDRIVER_SHARED_CACHE_HEADER_FILE", "a file of such lines")
	Remote                = address("GDRIVER_REMOTE", "the address of an engine that runs jobs: grpc(s)://HOST[:PORT][/INSTANCE]", "grpc")
	RemoteHeader          = text("GDRIVER_REMOTE_HEADER", `a credential for the engine, as "Name: value"`)
	RemoteHeaderFile      = text("GDRIVER_REMOTE_HEADER_FILE", "a file of such lines")
	RemoteJobs            = count("GDRIVER_REMOTE_JOBS", "the most jobs of one command that the engine has at once (default: 32)", 32)
	RemotePlatform        = define("GDRIVER_REMOTE_PLATFORM", "what the engine's workers must be, as NAME=VALUE,...", "of the form NAME=VALUE,...", "", platform)
	RemoteTimeout         = define("GDRIVER_REMOTE_TIMEOUT", "how long either server may be silent (default: 10s)", "a time, such as 30s or 500ms", 10*time.Second, duration)
	TLSAuthority          = text("GDRIVER_TLS_AUTHORITY", "a PEM file of further certificate authorities to trust")
	TLSCertificate        = text("GDRIVER_TLS_CERTIFICATE", "a PEM file with a client certificate")
	TLSKey                = text("GDRIVER_TLS_KEY", "a PEM file with its key, if that is not in the same file")
)

var ofNetwork = []entry{
	SharedCache.entry, SharedCacheReadOnly.entry, SharedCacheHeader.entry, SharedCacheHeaderFile.entry,
	Remote.entry, RemoteHeader.entry, RemoteHeaderFile.entry, RemoteJobs.entry, RemotePlatform.entry, RemoteTimeout.entry,
	TLSAuthority.entry, TLSCertificate.entry, TLSKey.entry,
}

// NamesServer reports whether there is a shared cache or an engine.
func NamesServer(getenv Getenv) bool {
	return SharedCache.Get(getenv) != "" || Remote.Get(getenv) != ""
}

// OfNetwork returns these variables as NAME=value, the empty ones too.
func OfNetwork(getenv Getenv) (settings []string) {
	for _, e := range ofNetwork {
		settings = append(settings, e.name+"="+getenv(e.name))
	}
	return settings
}

// Address is a URL, which may have a credential in it.
type Address string

// String leaves out the user, the password and the query.
func (a Address) String() string {
	scheme, rest, _ := strings.Cut(string(a), "://")
	rest, _, _ = strings.Cut(rest[strings.LastIndexByte(rest, '@')+1:], "?")
	return scheme + "://" + rest
}

// address takes a scheme, or the same with TLS. gdriver-remote reads the rest.
func address(name, help, scheme string) Variable[Address] {
	v := define(name, help, "an address that starts with "+scheme+":// or "+scheme+"s://", "", func(text string) (Address, bool) {
		given, rest, _ := strings.Cut(strings.TrimSpace(text), "://")
		return Address(given + "://" + rest), (given == scheme || given == scheme+"s") && rest != "" && rest[0] != '/' && rest[0] != ':'
	})
	v.isSecret = true
	return v
}

// Platform is a list of properties.
type Platform string

// Property is something that a worker must have.
type Property struct{ Name, Value string }

// List takes a part without "=" to go on with the value before it.
func (p Platform) List() (list []Property) {
	for part := range strings.SplitSeq(string(p), ",") {
		if name, value, isNew := strings.Cut(part, "="); isNew {
			list = append(list, Property{strings.TrimSpace(name), value})
		} else if len(list) > 0 {
			list[len(list)-1].Value += "," + part
		}
	}
	return list
}

func platform(text string) (Platform, bool) {
	first, _, _ := strings.Cut(text, ",")
	return Platform(text), strings.Contains(first, "=") && !slices.ContainsFunc(Platform(text).List(), func(p Property) bool { return p.Name == "" })
}

// duration takes a bare number for seconds.
func duration(text string) (time.Duration, bool) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	return d, err == nil && d >= time.Millisecond && d <= 24*time.Hour
}
