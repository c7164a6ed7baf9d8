package jupyter

import (
	"encoding/json"
	"fmt"
	"net"
	"strconv"

	"frepl/core/files"
	"frepl/internal/fault"
)

// Connection is the file in which Jupyter tells a kernel where to listen, and how to sign.
type Connection struct {
	Transport string `json:"transport"`
	IP        string `json:"ip"`
	Shell     int    `json:"shell_port"`
	Control   int    `json:"control_port"`
	IOPub     int    `json:"iopub_port"`
	Stdin     int    `json:"stdin_port"`
	Heartbeat int    `json:"hb_port"`
	Key       string `json:"key"`
	Scheme    string `json:"signature_scheme"`
}

// ReadConnection refuses a file that leaves the address open, or turns signatures off.
func ReadConnection(path string) (Connection, error) {
	c := Connection{Transport: "tcp", Scheme: "hmac-sha256"}
	text, err := files.ReadText(path)
	if err != nil {
		return c, err
	}
	switch err := json.Unmarshal([]byte(text), &c); {
	case err != nil:
		return c, fault.New("%s is not a Jupyter connection file: %v", path, err)
	case c.IP == "" || min(c.Shell, c.Control, c.IOPub, c.Stdin, c.Heartbeat) < 1:
		return c, fault.New("%s must give the ip and all five ports", path)
	case c.Transport != "tcp" && c.Transport != "ipc":
		return c, fault.New("%s asks for the transport %q, but it must be tcp or ipc", path, c.Transport)
	case c.Key == "":
		return c, fault.New("%s has no key, so anyone who can reach the ports could run code", path).
			WithFix("leave Session.key at its default in Jupyter's configuration")
	case c.Scheme != "hmac-sha256":
		return c, fault.New("%s asks for the signature scheme %q, but it must be hmac-sha256", path, c.Scheme)
	}
	return c, nil
}

func (c Connection) endpoint(port int) string {
	if c.Transport == "ipc" {
		return fmt.Sprintf("ipc://%s-%d", c.IP, port)
	}
	return "tcp://" + net.JoinHostPort(c.IP, strconv.Itoa(port))
}
