package pgserver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

// janitor waits for its input to close, which happens even when the process holding the other end
// is killed, and then removes the server.
const janitor = `read -r _; [ -f "$2/data/postmaster.pid" ] && "$1" stop -D "$2/data" -m immediate; cd / && rm -rf "$2"`

// home is a server's temporary folder, and the account that owns it.
type home struct {
	dir     string
	account *syscall.Credential // nil for our own
	remove  func() error
}

func newHome(postgres toolchain.Postgres) (*home, error) {
	h, parent := &home{}, os.TempDir()
	var err error
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		if h.account, err = nobody(); err != nil {
			return nil, err
		}
		if !toolchain.OpenToAll(postgres.Bin) {
			return nil, fmt.Errorf("PostgreSQL must run as the user nobody, who cannot reach %s: "+
				"set TEST_POSTGRES to a version to install, or run as an ordinary user", postgres.Bin)
		}
	}
	// The socket's path must fit in about 100 bytes.
	if len(parent) > 60 || h.account != nil && !toolchain.OpenToAll(parent) {
		parent = "/tmp"
	}
	if h.dir, err = os.MkdirTemp(parent, "pgserver-"); err != nil {
		return nil, err
	}
	if err := errors.Join(h.own(), h.startJanitor(postgres)); err != nil {
		return nil, errors.Join(err, os.RemoveAll(h.dir))
	}
	return h, nil
}

func nobody() (*syscall.Credential, error) {
	account, err := user.Lookup("nobody")
	if err != nil {
		return nil, fmt.Errorf("finding an unprivileged user for PostgreSQL: %w", err)
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

func (h *home) startJanitor(postgres toolchain.Postgres) error {
	cmd := h.command(context.Background(), "/bin/sh", "-c", janitor, "janitor", postgres.Program("pg_ctl"), h.dir)
	leash, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	h.remove = sync.OnceValue(func() error { return errors.Join(leash.Close(), cmd.Wait()) })
	return cmd.Start()
}

// command prepares a program to run as the folder's owner, out of reach of the terminal's Ctrl-C.
func (h *home) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = h.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin", "HOME=" + h.dir, "LC_ALL=C", "TZ=UTC"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: h.account, Setpgid: true}
	return cmd
}

// own gives everything in the folder to its account.
func (h *home) own() error {
	if h.account == nil {
		return nil
	}
	return filepath.WalkDir(h.dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, int(h.account.Uid), int(h.account.Gid))
	})
}

func (h *home) path(name string) string { return filepath.Join(h.dir, name) }
