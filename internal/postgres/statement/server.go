package statement

import "fmt"

// Server is what a planner knows of the server.
type Server struct {
	// Major is the major version, or 0 if it is not known.
	Major     int
	Superuser bool
	// ReadsVerifiers says that the admin may read password verifiers, and that the user wants them read.
	ReadsVerifiers bool
	// Login is the role that the provider logs in as.
	Login string
	// Admin is the default owner of databases.
	Admin string
	// Heir is the role that the user has chosen to get what a dropped role owns, if any.
	Heir string
	// Database is the provider's database, where statements about server-wide objects run.
	Database string
	// Hashing is the user's choice, and RefusesVerifiers says that the server has turned one down.
	Hashing          Hashing
	RefusesVerifiers bool
}

// Hashing says who hashes a password. Left empty, it follows from the server.
type Hashing string

// The choices.
const (
	HashOnClient Hashing = "client"
	HashOnServer Hashing = "server"
)

// AtLeast reports whether the server has the features of a major version. An unknown version is taken for the latest.
func (s Server) AtLeast(major int) bool { return s.Major == 0 || s.Major >= major }

// Require fails if the server is older than the version that brought a feature.
func (s Server) Require(major int, feature string) error {
	if !s.AtLeast(major) {
		return fmt.Errorf("%s needs PostgreSQL %d or later, and the server runs %d", feature, major, s.Major)
	}
	return nil
}
