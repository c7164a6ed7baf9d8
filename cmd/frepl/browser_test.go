package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"frepl/repl"
)

func TestPagesInBrowsers(t *testing.T) {
	p := newProject(t)
	p.expect("report --tiles 4 --profile p.json -o page.html shared.js", 0, "Wrote")
	p.expect("report -o saved.html p.json", 0, "Wrote")
	p.expect("report --no-run --tiles 4 --ipus 3 --replicas 1 -o pipeline.html pipeline.js", 0, "Wrote")
	for _, name := range []string{"page.html", "saved.html"} {
		if page := p.read(name); strings.Contains(page, "<img") || !strings.Contains(page, "w.assign(w.exp())") {
			t.Errorf("%s has a name as HTML, or lacks the code", name)
		}
	}
	exportPage(t, p.dir)

	figures := p.profile("p.json")
	exact := func(n int) string { return humanize.Comma(int64(n)) }
	c, flops := figures.Cycles, 0
	for _, step := range figures.Steps {
		flops += step.Flops
	}
	var headlines []string
	for _, n := range []int{figures.Memory.Peak[2], c.Total, flops, figures.Exchange.Bytes, c.Compute, c.Exchange,
		c.Sync} {
		headlines = append(headlines, exact(n))
	}
	wanted := map[string]string{
		"error":   `^$`,
		"start":   `Does not fit.*The layout chosen at shared\.js:3 piles.*Tile 2, the fullest.*1\.00 MiB`,
		"blamed":  `^3\s+fr\.mapping`,
		"saved":   `^The layout chosen at shared\.js:3 .*\n3\s+fr\.mapping`,
		"figures": "^" + strings.Join(headlines, " ") + "$",
		"tile":    `^Tile 1\s+` + exact(figures.Memory.Peak[1]) + ` bytes.*layer\*/w ×3\s+768 B`, // 3 × 64 floats
		"tensor":  `shared\.js:4\s+const layers =`,
		"typed":   `^03 Tile 3 at its peak$`,
		"variable": `^</script><img src=x onerror=alert\(1\)>\\u001b\[31m{{data}}.*shared\.js:2\s+const table` +
			`.*chosen at shared\.js:3.*1,048,576`,
		"lanes":       `^0 1 3$`, // of 18 sines in all, each IPU waits for those of the stages before it
		"ipus":        `Samples a second.*512 samples.*IPU 1 · stage 1.*sin.*IPU 1\s+busy`,
		"filteredOut": `^Tile 3 at its peak$`,
		"step":        `^exp.*shared\.js:5\s+const turn.*\n5\s+const turn`,
		"kind":        `spent on\s+exchange 100%`,
		"flame":       `^everything\s+layer\* ×3\s+exp`,
		"module":      `^layer\* ×3.*exp`,
		"focus":       `^layer\* ×3 name$`,
		"sorted":      `^layer2/w\nlayer1/w\nlayer0/w$`,
		"covered":     `^0$`,
		"back":        `^true$`,
		"images":      `^0$`,
		"contrast":    `^(4\.[5-9]|[5-9])\d*.* (4\.[5-9]|[5-9])`,
		"scrollers":   `^[1-9]\d* wide, 0 out of reach$`,
	}
	for name, arguments := range browsers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			seen := browse(t, p.dir, name, arguments)
			for view, pattern := range wanted {
				if !regexp.MustCompile("(?s)" + pattern).MatchString(seen[view]) {
					t.Errorf("%s: the page showed %q, want /%s/", view, seen[view], pattern)
				}
			}
		})
	}
}

// exportPage writes export.html, with code, prose and views in all their colours.
func exportPage(t *testing.T, dir string) {
	session, err := repl.New(repl.Options{Flags: []string{"--tiles=4"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, input := range []string{
		`const x = fr.ones([64, 64]), y = fr.matMul(x, x) // a remark`, ":note *Prose*", "y", ":tiles y", ":why",
		":ops", ":cycles",
		":export " + filepath.Join(dir, "export.html"),
	} {
		if err := session.Execute(t.Context(), input, repl.Output{Stdout: io.Discard, Stderr: io.Discard}); err != nil {
			t.Fatal(err)
		}
	}
}

// browsers start headless with a profile in home. The test's server is their proxy, so their own calls home end there.
var browsers = map[string]func(home, server string) ([]string, error){
	"chromium": func(home, server string) ([]string, error) {
		args := []string{
			"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
			"--disable-component-update", "--disable-sync", "--user-data-dir=" + home, "--proxy-server=" + server,
			"--window-size=1500,1000",
		}
		if os.Geteuid() == 0 {
			args = append(args, "--no-sandbox") // Chromium does not start as root without it
		}
		return args, nil
	},
	"firefox": func(home, server string) ([]string, error) {
		host, port, _ := net.SplitHostPort(server)
		preferences := fmt.Sprintf(`user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", %[1]q); user_pref("network.proxy.http_port", %[2]s);
user_pref("network.proxy.ssl", %[1]q); user_pref("network.proxy.ssl_port", %[2]s);
user_pref("network.proxy.failover_direct", false); user_pref("network.proxy.allow_bypass", false);
user_pref("network.dns.disabled", true); user_pref("network.trr.mode", 5);
user_pref("network.connectivity-service.enabled", false); user_pref("network.captive-portal-service.enabled", false);
user_pref("focusmanager.testmode", true); user_pref("dom.ipc.processPrelaunch.enabled", false);
`, host, port)
		args := []string{"--headless", "--no-remote", "--profile", home}
		return args, os.WriteFile(filepath.Join(home, "user.js"), []byte(preferences), 0o600)
	},
}

// browse serves a folder, has a browser run its clicks.js, and returns what that saw.
func browse(t *testing.T, dir, name string, arguments func(home, server string) ([]string,
	error)) (seen map[string]string) {
	program, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("clicking through the pages needs %s on PATH", name)
	}
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	defer stop()
	posted := make(chan []byte, 1)
	routes := http.NewServeMux()
	routes.Handle("GET /files/", http.StripPrefix("/files/", http.FileServer(http.Dir(dir))))
	routes.HandleFunc("GET /files/start", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><meta charset="utf-8"><body><script type="module" src="clicks.js"></script>`)
	})
	routes.HandleFunc("POST /seen", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- body
		stop()
	})
	server := httptest.NewServer(routes)
	defer server.Close()

	// Not t.TempDir, which fails the test if a browser's last process is still writing.
	home, err := os.MkdirTemp("", "browser")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	args, err := arguments(home, server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	browser := exec.CommandContext(ctx, program, append(args, server.URL+"/files/start")...)
	browser.Env, browser.WaitDelay = append(os.Environ(), "HOME="+home, "TMPDIR="+home), time.Second
	log, err := browser.CombinedOutput()
	if len(posted) == 0 || json.Unmarshal(<-posted, &seen) != nil {
		t.Fatalf("%s reported nothing: %v\n%s", name, err, log)
	}
	return seen
}
