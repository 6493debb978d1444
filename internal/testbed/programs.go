package testbed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Nginx returns the command for one nginx process with these lines in its http
// block. It keeps its files in dir.
func Nginx(dir, lines string) (*exec.Cmd, error) {
	config := "daemon off; master_process off; pid nginx.pid; error_log stderr; events { worker_connections 8192; }\nhttp { access_log off;"
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += fmt.Sprintf(" %s_temp_path temp;", kind)
	}
	path := filepath.Join(dir, "nginx.conf")
	nginx := exec.CommandContext(context.Background(), "nginx", "-e", "stderr", "-p", dir, "-c", path)
	return nginx, os.WriteFile(path, []byte(config+"\n"+lines+"\n}\n"), 0o600)
}

// Redis returns the command for a Redis server that keeps nothing on disk.
func Redis(address string) *exec.Cmd {
	return exec.CommandContext(context.Background(), "redis-server", "--bind",
		"127.0.0.1", "--port", Port(address), "--save", "", "--appendonly", "no")
}
