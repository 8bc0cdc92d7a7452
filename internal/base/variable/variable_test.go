package variable

import (
	"fmt"
	"net/url"
	"testing"
	"time"
)

func only(name, value string) Getenv {
	return func(asked string) string { return map[string]string{name: value}[asked] }
}

func TestUnknownValuesAreErrors(t *testing.T) {
	for _, c := range [][3]string{
		{"GDRIVER_STRICT", "yes", `GDRIVER_STRICT must be 1 or 0, not "yes"`},
		{"GDRIVER_JOBS", "0", `GDRIVER_JOBS must be a positive number, not "0"`},
		{"GDRIVER_JOBS", "many", `GDRIVER_JOBS must be a positive number, not "many"`},
	} {
		if err := Check(only(c[0], c[1])); err == nil || err.Error() != c[2] {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{
		"": 5e9, "4096": 4096, "500M": 500e6, "1.5 GB": 1.5e9, "2Gi": 2 << 30, "10kib": 10 << 10, "1t": 1e12,
		"0": 0, "-1G": 0, "G": 0, "5X": 0, "5iB": 0, "NaN": 0, "1e30": 0, "5GG": 0,
	} {
		getenv := only("GDRIVER_CACHE_SIZE", text)
		if err := Check(getenv); (err != nil) != (want == 0) || err == nil && CacheSize.Get(getenv) != want {
			t.Errorf("%q is %d, %v", text, CacheSize.Get(getenv), err)
		}
	}
}

func TestValues(t *testing.T) {
	for text, want := range map[string]bool{"": false, "0": false, "1": true, "true": true, "false": false} {
		if getenv := only("GDRIVER_STRICT", text); Check(getenv) != nil || Strict.Get(getenv) != want {
			t.Errorf("GDRIVER_STRICT=%s is not %v", text, want)
		}
	}
	colour := choice("COLOUR", "", "red", "green", "blue")
	if colour.wanted != "red, green or blue" || colour.knows("Red") || colour.Get(only("", "")) != "red" || colour.Get(only("COLOUR", "blue")) != "blue" {
		t.Errorf("a choice of %s misreads", colour.wanted)
	}
}

func TestNetworkValues(t *testing.T) {
	if got := fmt.Sprint(RemotePlatform.Get(only("GDRIVER_REMOTE_PLATFORM", "image=docker://a:1, cores=2,4")).List()); got != "[{image docker://a:1} {cores 2,4}]" {
		t.Errorf("the platform is %s", got)
	}
	for text, want := range map[string]time.Duration{"": 10 * time.Second, "30": 30 * time.Second, "0.5": 500 * time.Millisecond, "2m": 2 * time.Minute} {
		if got := RemoteTimeout.Get(only("GDRIVER_REMOTE_TIMEOUT", text)); got != want {
			t.Errorf("%q is %v", text, got)
		}
	}
	for _, c := range [][2]string{
		{"GDRIVER_REMOTE", "host:8980"}, {"GDRIVER_REMOTE", "http://host"}, {"GDRIVER_REMOTE", "grpc://:8980"}, {"GDRIVER_SHARED_CACHE", "/a/folder"},
		{"GDRIVER_REMOTE_TIMEOUT", "0"}, {"GDRIVER_REMOTE_PLATFORM", "linux"}, {"GDRIVER_REMOTE_PLATFORM", "a=b,=c"},
	} {
		if Check(only(c[0], c[1])) == nil {
			t.Errorf("%s=%s is taken", c[0], c[1])
		}
	}
}

func FuzzAddress(f *testing.F) {
	f.Add("user", "p@ss/w?rd", "token=x")
	f.Fuzz(func(t *testing.T, user, password, query string) {
		if got := Address("https://" + user + ":" + password + "@host/path?" + url.QueryEscape(query)).String(); got != "https://host/path" {
			t.Errorf("it shows as %s", got)
		}
	})
}
